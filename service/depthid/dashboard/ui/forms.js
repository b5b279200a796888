import { h, setChildren } from "./dom.js";
import { actions, button, notice } from "./parts.js";

export const field = (label, control, hint) =>
  h("div", { class: "field" }, h("label", {}, h("span", {}, label), control), hint && h("p", { class: "hint" }, hint));

export const checkbox = (name, label) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", name, value: "true" }), label);

/** Without autocomplete, since the browser would remember the name after its owner was erased. */
export const nameInput = (value = "") =>
  h("input", { name: "name", value, required: true, autocomplete: "off", spellcheck: "false", dir: "auto" });

/** `choices` are [value, label] pairs. */
export const select = (name, choices, chosen) =>
  h(
    "select",
    { name },
    choices.map(([value, label]) => h("option", { value, selected: `${value}` === chosen }, label)),
  );

/** A form that is busy while `submit(FormData)` runs. If that fails, it says why and keeps what was typed. */
export function actionForm({ fields, submitLabel, submit, cancel, cancelLabel = "Cancel", look = "primary", problem }) {
  const error = h("div", { role: "alert" }, problem && notice("bad", problem));
  const form = h(
    "form",
    { class: "stack", onsubmit },
    fields,
    error,
    actions(cancel && button(cancelLabel, cancel), h("button", { class: `button ${look}` }, submitLabel)),
  );

  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    setChildren(error);
    try {
      await submit(new FormData(form));
    } catch (failure) {
      setChildren(error, notice("bad", failure.message));
    } finally {
      form.ariaBusy = null;
    }
  }

  return form;
}
