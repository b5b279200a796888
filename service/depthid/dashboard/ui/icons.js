import { svg } from "./dom.js";

const PATHS = {
  live: "M3 12h4l3-7 4 14 3-7h4",
  people: "M9 4a3.5 3.5 0 1 0 .01 0M2.5 20a6.5 6 0 0 1 13 0M16 4.3a3.5 3.5 0 0 1 0 6.4M18.5 15a6 6 0 0 1 3 5",
  history: "M12 3a9 9 0 1 0 .01 0M12 7v5l3.5 2",
  zones: "M4 7l9-3 7 6-3 10-11-2z",
  admin: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
  paused: "M9 5v14M15 5v14",
  blind: "M12 3l10 18H2zM12 10v5M12 18v.01",
  done: "M5 13l4.5 4.5L19 7",
  front: "M12 4v16M6 14l6 6 6-6",
  back: "M12 20V4M6 10l6-6 6 6",
  left: "M20 12H4M10 6l-6 6 6 6",
  right: "M4 12h16M14 6l6 6-6 6",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
