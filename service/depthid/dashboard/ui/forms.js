import { h, setChildren } from "./dom.js";
import { actions, button, notice } from "./parts.js";

export const field = (label, control, hint) =>
  h("div", { class: "field" }, h("label", {}, h("span", {}, label), control), hint && h("p", { class: "hint" }, hint));

export const checkbox = (name, label, { value = "true", checked = false } = {}) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", name, value, checked }), label);

export const fieldGroup = (legend, look, ...controls) =>
  h("fieldset", {}, h("legend", {}, legend), h("div", { class: look }, controls));

export const numberInput = (name, value, limits = {}) =>
  h("input", { type: "number", name, value, step: "any", ...limits });

/** A checkbox that acts at once. */
export const switchControl = (label, checked, onSwitch, spoken = null) =>
  h(
    "label",
    { class: "check switch" },
    h("input", {
      type: "checkbox",
      role: "switch",
      checked,
      "aria-label": spoken,
      onchange: ({ target }) => onSwitch(target.checked, target),
    }),
    label,
  );

/** Without autocomplete, since the browser would remember the name after its owner was erased. */
export const nameInput = (value = "") =>
  h("input", { name: "name", value, required: true, autocomplete: "off", spellcheck: "false", dir: "auto" });

/** `choices` are [value, label] pairs. */
export const select = (name, choices, chosen) =>
  h(
    "select",
    { name },
    choices.map(([value, label]) => h("option", { value, selected: `${value}` === `${chosen}` }, label)),
  );

/** A choice that is no longer on offer stays chosen: a filter for someone since erased must not quietly show everyone. */
export function selectKeeping(name, choices, chosen, label = "(removed)") {
  const isGone = (chosen ?? "") !== "" && !choices.some(([value]) => `${value}` === `${chosen}`);
  return select(name, isGone ? [...choices, [chosen, label]] : choices, chosen);
}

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

/** Only what was edited, so that someone else's change to another field stands. */
export const changesTo = (before, after) =>
  Object.fromEntries(
    Object.entries(after).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])),
  );
