// What only a technician wants, such as raw scores and track ids, shows while this browser's switch is on.

import { h } from "./dom.js";
import { switchControl } from "./forms.js";

const KEY = "depthid details";

export const detail = (...content) => h("span", { class: "detail" }, content);

export function detailsSwitch() {
  const show = (isOn) => document.documentElement.classList.toggle("with-details", isOn);
  return switchControl("Details", show(localStorage.getItem(KEY) === "true"), (isOn) =>
    localStorage.setItem(KEY, show(isOn)),
  );
}
