import { api, withQuery } from "../core/api.js";
import { correctName } from "../people/correction.js";
import { isWhollyBlind } from "../timeline/blind.js";
import { detailsSwitch } from "../ui/details.js";
import { h } from "../ui/dom.js";
import { counted, timeElement } from "../ui/format.js";
import { pagedTable } from "../ui/loading.js";
import { button, emptyState, hint, pageHead, row, table } from "../ui/parts.js";
import { blindRow, withBlindRows } from "./blind-rows.js";
import { describeEvent, eventDetails, KINDS } from "./events.js";
import { exportButton, filteredResults } from "./filters.js";
import { VISIT_HEADINGS, visitRow } from "./visit-rows.js";

const PAGE = 50;
const MOST_VISITS = 10;
const HEADINGS = ["Time", "Event", "Room", "Details", ""];

const fieldsOf = ({ people, sensors, zones }) => [
  ["Show", "show", Object.entries(KINDS).map(([key, { label }]) => [key, label])],
  ["Person", "person_id", [["", "Anyone"], ...people]],
  ["Sensor", "sensor", [["", "Any sensor"], ...sensors]],
  ["Zone", "zone_id", [["", "Any zone"], ...zones]],
];

export function historyPage(route) {
  const { app } = route;
  let filters = {};

  function search({ show, person_id, sensor, zone_id }, window) {
    const about = { person_id, sensor, zone_id, ...window };
    const asked = (filters = { ...about, type: KINDS[show]?.types });
    return pagedTable({
      headings: HEADINGS,
      async loadPage(from) {
        const { events, ...page } = await api.get(
          withQuery("v1/history", { ...asked, limit: PAGE, cursor: from?.cursor }),
        );
        // Nothing need happen during a visit, and that is not the same as nobody being there.
        const quiet = !events.length && (await api.get(withQuery("v1/visits", { ...about, limit: MOST_VISITS })));
        return { ...withBlindRows(events, "time", page, from), quiet };
      },
      renderRow: (item) => (item.isBlind ? blindRow(item, HEADINGS.length) : eventRow(item, app)),
      above: ({ quiet }) => quiet && withoutEvents(quiet, window, app),
    });
  }

  const { element, refresh } = filteredResults(route, fieldsOf, search);
  app.site.keepFresh(route.signal, refresh, { intervalMs: 10000 });
  const subtitle = `Newest first. Events are erased after ${counted(app.session.retention_days, "day")}.`;
  const exporting = exportButton(app, () => withQuery("v1/history.csv", filters));
  return h("div", {}, pageHead("Events", subtitle, detailsSwitch(), exporting), element);
}

function eventRow(event, { site, isStaff }) {
  const canCorrect = isStaff && event.person && event.track !== null && !event.mistaken;
  const correction = canCorrect && button("Wrong name?", () => correctName(event), "small quiet");
  const room = site.sensorNamed(event.sensor)?.room ?? event.sensor;
  return row(timeElement(event.time), describeEvent(event), room, eventDetails(event), correction);
}

function withoutEvents({ visits, totals, blind }, window, app) {
  if (visits.length) {
    const answer = `Nothing of this kind happened, but there ${totals.visits > 1 ? `were ${totals.visits} visits` : "was a visit"}`;
    const rows = visits.map((visit) => visitRow(visit, app));
    return [
      h("div", { class: "padded summary" }, h("p", { class: "answer" }, answer)),
      table(VISIT_HEADINGS, h("tbody", {}, rows)),
    ];
  }
  if (!blind.length) return emptyState("No events", "Nothing on record matches these filters.");
  const answer = isWhollyBlind(blind, window) ? "Cannot tell" : "Nothing while depthid could see";
  return h(
    "div",
    { class: "padded summary" },
    h("p", { class: "answer" }, answer),
    hint("Anything may have happened in the time below."),
  );
}
