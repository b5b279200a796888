import { api } from "../core/api.js";
import { tell } from "./dialog.js";
import { h } from "./dom.js";
import { button, notice } from "./parts.js";

const KEPT_MS = 60000; // the browser reads the file after the click

/** Saves the file at `addressOf()`, or says why it could not. */
export function downloadButton(label, addressOf) {
  const element = button(label, async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      const file = await api.file(addressOf());
      const href = URL.createObjectURL(file);
      h("a", { href, download: file.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    } catch (error) {
      tell("Nothing was downloaded", notice("bad", error.message));
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}
