// A person's week, laid out for paper.

import { api, path } from "../core/api.js";
import { dayOrToday, daysFrom, mondayOf, today, viewerZone, windowOf } from "../core/days.js";
import { remember } from "../core/router.js";
import { byText } from "../core/text.js";
import { blindSeconds, isWhollyBlind } from "../timeline/blind.js";
import { weekTimeline } from "../timeline/day.js";
import { h } from "../ui/dom.js";
import { dated, dayName, duration, weekName } from "../ui/format.js";
import { loaded } from "../ui/loading.js";
import { actions, backLink, button, hint, named, pageHead } from "../ui/parts.js";
import { dayStepper } from "../ui/stepper.js";
import { loadDay } from "./day.js";

const CAVEAT =
  "depthid names people by body shape, which can be wrong, and knows nothing of places that no sensor sees. A visit’s time may include time that could not be seen.";

export function reportPage({ app: { site }, id, query, signal }) {
  let day = dayOrToday(query.day);

  async function load() {
    const monday = mondayOf(day);
    const past = daysFrom(monday, 7).filter((each) => each <= today());
    const [{ name }, ...days] = await Promise.all([
      api.get(path`v1/people/${id}`),
      ...past.map((each) => loadDay(id, each)),
    ]);
    return { name, monday, days };
  }

  const render = ({ name, monday, days }) =>
    h(
      "article",
      { class: "card report" },
      pageHead(named(name), weekName(monday)),
      weekTimeline(days, site.rooms),
      h("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": "Time by day" }, totalsTable(days)),
      hint(`${CAVEAT} Made ${dated(Date.now())}; times are ${viewerZone()} time.`),
    );

  const { element, reload } = loaded(load, render);
  site.keepFresh(signal, reload, { intervalMs: 60000 });
  const stepper = dayStepper(day, "week", (chosen) => {
    remember({ day: (day = chosen) });
    reload();
  });
  const tools = actions(
    stepper,
    button("Print", () => print(), "primary"),
  );
  return h(
    "div",
    { class: "sheet" },
    h("div", { class: "spread wraps unprinted" }, backLink("Their page", `#/people/${id}`), tools),
    element,
  );
}

/** A row for each place and a column for each day, since a site may have many places but a week has seven days. */
function totalsTable(days) {
  const placesOf = (kind, key) =>
    [...new Set(days.flatMap(({ totals }) => totals[kind].map((each) => each[key])))].sort(byText);
  const timeIn =
    (kind, key, place) =>
    ({ totals }) =>
      totals[kind].filter((each) => each[key] === place).reduce((sum, { seconds }) => sum + seconds, 0);
  const cell = (seconds, isUnknown) => h("td", {}, seconds ? duration(seconds) : isUnknown ? "?" : "–");
  const row = (look, label, secondsOf) => {
    const cells = days.map((each) => cell(secondsOf(each), isWhollyBlind(each.blind, windowOf(each.day))));
    const total = days.reduce((sum, each) => sum + secondsOf(each), 0);
    const isUnknown = days.every((each) => isWhollyBlind(each.blind, windowOf(each.day)));
    return h("tr", { class: look }, h("th", { scope: "row" }, label), cells, cell(total, isUnknown));
  };
  const headings = ["", ...days.map(({ day }) => dayName(day)), "Week"];
  return h(
    "table",
    { class: "figures" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h(
      "tbody",
      {},
      row("total", "Here", ({ totals }) => totals.seconds),
      placesOf("rooms", "room").map((room) => row("", named(room), timeIn("rooms", "room", room))),
      placesOf("zones", "zone").map((zone) => row("", [named(zone), " (zone)"], timeIn("zones", "zone", zone))),
      row("total", "A sensor could not see", ({ blind, day }) => blindSeconds(blind, windowOf(day))),
    ),
  );
}
