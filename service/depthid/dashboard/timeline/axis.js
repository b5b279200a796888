// A window of time, laid out from left to right. --from and --to are fractions of it.

import { addDays, startOf } from "../core/days.js";
import { within } from "../core/spans.js";
import { h } from "../ui/dom.js";
import { hour, minute, weekday } from "../ui/format.js";

const HOURS = [0, 3, 6, 9, 12, 15, 18, 21];

export function withShares(element, shares) {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, share);
  return element;
}

const shareOf = (timeMs, { since, until }) => (timeMs - Date.parse(since)) / (Date.parse(until) - Date.parse(since));

/** The parts of the spans that lie in the window, each with its times as a tip. */
export const bands = (spans, window, look, title) =>
  within(spans, window).map(([from, to]) =>
    withShares(h("span", { class: `band ${look}`, title: `${title}, ${minute(from)} to ${minute(to)}` }), {
      from: shareOf(from, window),
      to: shareOf(to, window),
    }),
  );

/** Covers what has not happened yet. */
export function future(window) {
  const from = Math.max(0, shareOf(Date.now(), window));
  return from < 1 && withShares(h("span", { class: `band future ${from ? "now-line" : ""}` }), { from, to: 1 });
}

/** By the clock, so that a day on which it is put back or forward is still marked rightly. */
export const hourTicks = (day) =>
  HOURS.map((count) => new Date(startOf(day).setHours(count))).map((time) => [time, hour(time)]);

export const dayTicks = (day, count) =>
  Array.from({ length: count }, (_, index) => startOf(addDays(day, index))).map((time) => [time, weekday(time)]);

export const axis = (ticks, window) =>
  h(
    "div",
    { class: "axis", "aria-hidden": "true" },
    ticks.map(([time, label]) => withShares(h("span", {}, label), { from: shareOf(time, window) })),
  );

export const gridLines = (ticks, window) =>
  ticks.slice(1).map(([time]) => withShares(h("span", { class: "tick" }), { from: shareOf(time, window) }));

export const legend = (...entries) =>
  h(
    "ul",
    { class: "legend" },
    entries.filter(Boolean).map(([look, label]) => h("li", {}, h("span", { class: `swatch ${look}` }), label)),
  );
