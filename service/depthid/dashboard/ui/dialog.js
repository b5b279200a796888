import { h } from "./dom.js";
import { actionForm } from "./forms.js";

/**
 * Asks in a modal dialog, which closes once `submit(FormData)` has succeeded. Takes the options of `actionForm`, and
 * resolves when the dialog closes, to whether it succeeded.
 */
export function ask(title, { submit, ...options }) {
  const isBusy = () => Boolean(form.ariaBusy);
  const form = actionForm({
    cancel: () => isBusy() || dialog.close(),
    submit: async (values) => {
      await submit(values);
      dialog.close("done");
    },
    ...options,
  });
  const dialog = h(
    "dialog",
    {
      "aria-label": title,
      oncancel: (event) => isBusy() && event.preventDefault(), // the request goes on, and its outcome must be seen
      onclose: () => dialog.remove(),
    },
    h("h2", {}, title),
    form,
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")));
}

/** Asks before something that cannot be undone. */
export const askToRemove = (title, consequence, submit, submitLabel = "Remove") =>
  ask(title, { fields: h("p", {}, consequence), submitLabel, look: "danger", submit });

export const tell = (title, ...content) =>
  ask(title, { fields: content, submitLabel: "Done", submit() {}, cancel: null });
