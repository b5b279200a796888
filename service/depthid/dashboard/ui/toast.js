import { h } from "./dom.js";

const SHOWN_MS = 6000;

export const toastRegion = () => h("div", { id: "toasts", role: "status" });

export function toast(text, tone = "") {
  const element = h("p", { class: `toast ${tone}` }, text);
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), SHOWN_MS);
}

/** Wraps an action that has no form in which to show its failure. */
export const orToast =
  (action) =>
  (...values) =>
    action(...values).catch((error) => toast(error.message, "bad"));
