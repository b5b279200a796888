import { dayOrToday, mondayOf, viewerZone, windowOf } from "../core/days.js";
import { remember } from "../core/router.js";
import { blindNote, isWhollyBlind } from "../timeline/blind.js";
import { busiest, loadOccupancy, occupancyChart } from "../timeline/occupancy-chart.js";
import { h, setChildren } from "../ui/dom.js";
import { fullDayName, people, roughMoment, weekName } from "../ui/format.js";
import { field, select, selectKeeping } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { hint, pageHead } from "../ui/parts.js";
import { dayStepper } from "../ui/stepper.js";
import { loadChoices, placeQuery } from "./filters.js";

const SPANS = [
  ["day", "A day"],
  ["week", "A week"],
];

export function occupancyPage({ app: { site }, query, signal }) {
  let day = dayOrToday(query.day);
  let { place = "", span = "day" } = query;
  const isWeek = () => span === "week";
  const stepper = h("div");
  const load = async () => {
    const where = await placeQuery(place);
    return isWeek() ? loadOccupancy(mondayOf(day), 7, where) : loadOccupancy(day, 1, where);
  };
  const chart = loaded(load, render);

  function change() {
    remember({ day, place, span });
    chart.reload();
  }

  function showStepper() {
    setChildren(
      stepper,
      dayStepper(day, isWeek() ? "week" : "day", (chosen) => change((day = chosen))),
    );
  }

  function onchange({ currentTarget, target }) {
    if (!target.name) return;
    ({ place, span } = Object.fromEntries(new FormData(currentTarget)));
    showStepper();
    change();
  }

  const filters = loaded(loadChoices, ({ places }) =>
    h(
      "form",
      { class: "filters few", "aria-label": "Filters", onchange, onsubmit: (event) => event.preventDefault() },
      field("Place", selectKeeping("place", [["", "The whole site"], ...places], place)),
      field("Over", select("span", SPANS, span)),
      stepper,
    ),
  );
  showStepper();
  site.keepFresh(signal, chart.reload, { intervalMs: 60000 });
  return h(
    "div",
    {},
    pageHead("Occupancy", "How many people were in, named or not."),
    h("div", { class: "stack" }, filters.element, h("div", { class: "card" }, chart.element)),
  );
}

function render(found) {
  const { day, days, steps, blind } = found;
  const [window, peak] = [windowOf(day, days), busiest(steps)];
  const nobody = isWhollyBlind(blind, window)
    ? "Cannot tell"
    : blind.length
      ? "Nobody while depthid could see"
      : "Nobody was in";
  const answer = peak
    ? `Busiest: ${people(peak.peak)}, around ${roughMoment(peak.began, days > 1 ? "" : day)}`
    : nobody;
  return h(
    "div",
    { class: "padded stack" },
    h(
      "div",
      {},
      h("p", { class: "answer" }, answer),
      hint(`${days > 1 ? weekName(day) : fullDayName(day)} · ${viewerZone()} time`),
    ),
    occupancyChart(found),
    blindNote(blind, window),
  );
}
