import { svg } from "./dom.js";

const PATHS = {
  now: "M3 4h18v16H3zM3 13h5M12 4v9h3M19 13h2M12 17v3M16.5 8.5v.01",
  alerts: "M6 16V10a6 6 0 0 1 12 0v6l2 2H4zM10 21h4",
  sensors: "M3 7h18v8H3zM8 11v.01M15 9.5a1.5 1.5 0 1 0 .01 0M12 15v4M8 19h8",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  play: "M7 4l13 8-13 8z",
  turn: "M20 12a8 8 0 1 1-2.6-5.9M20 3v5h-5",
  hidden: "M3 12s3.5-6 9-6 9 6 9 6-3.5 6-9 6-9-6-9-6M4 20L20 4",
  live: "M3 12h4l3-7 4 14 3-7h4",
  people: "M9 4a3.5 3.5 0 1 0 .01 0M2.5 20a6.5 6 0 0 1 13 0M16 4.3a3.5 3.5 0 0 1 0 6.4M18.5 15a6 6 0 0 1 3 5",
  history: "M12 3a9 9 0 1 0 .01 0M12 7v5l3.5 2",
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
