// How many people were somewhere, through a day or a week.

import { api, withQuery } from "../core/api.js";
import { windowOf } from "../core/days.js";
import { spanOf } from "../core/spans.js";
import { h } from "../ui/dom.js";
import { people, roughMoment } from "../ui/format.js";
import { axis, bands, dayTicks, future, gridLines, hourTicks, legend, withShares } from "./axis.js";
import { blindTitle } from "./blind.js";

const STEP_S = { 1: 900, 7: 3600 }; // by the number of days
const MOST_LEVELS = 4;

/** `place` is {room}, {zone_id} or nothing. */
export async function loadOccupancy(day, days, place = {}) {
  const query = { ...windowOf(day, days), step_s: STEP_S[days], ...place };
  return { day, days, ...(await api.get(withQuery("v1/occupancy/history", query))) };
}

export const busiest = (steps) => steps.reduce((best, step) => (step.peak > (best?.peak ?? 0) ? step : best), null);

export function occupancyChart({ day, days, steps, blind }) {
  const window = windowOf(day, days);
  const ticks = days > 1 ? dayTicks(day, days) : hourTicks(day);
  const peak = busiest(steps);
  const rise = Math.ceil(Math.max(2, peak?.peak ?? 0) / MOST_LEVELS);
  const top = rise * Math.ceil(Math.max(2, peak?.peak ?? 0) / rise);
  const level = (_, index) =>
    withShares(h("span", { class: "level" }, h("i", {}, `${rise * (index + 1)}`)), {
      share: (rise * (index + 1)) / top,
    });
  const column = (step) =>
    withShares(h("span", { title: step.peak !== null && stepWords(step, day) }), {
      peak: step.peak / top,
      mean: step.mean / top,
    });
  const label = peak ? `People over time. Most: ${stepWords(peak, day)}` : "People over time. Nobody was seen.";
  return h(
    "div",
    { class: "chart" },
    h(
      "div",
      { class: "plot", role: "img", "aria-label": label },
      gridLines(ticks, window),
      Array.from({ length: top / rise }, level),
      blind.map((each) => bands([spanOf(each)], window, "hatched", blindTitle(each))),
      future(window),
      h("div", { class: "steps" }, steps.map(column)),
    ),
    axis(ticks, window),
    legend(
      ["mean", "People on average"],
      ["peak", "Most at once"],
      blind.length > 0 && ["hatched", "A sensor could not see"],
    ),
  );
}

const stepWords = ({ began, peak, mean, blind_seconds }, day) =>
  `${roughMoment(began, day)}, ${blind_seconds ? "at least " : ""}${people(peak)} at once and ${mean.toFixed(1)} on average`;
