import { api, withQuery } from "../core/api.js";
import { VISIT_EVENTS } from "../people/whereabouts.js";
import { isWhollyBlind } from "../timeline/blind.js";
import { h } from "../ui/dom.js";
import { counted, duration } from "../ui/format.js";
import { pagedTable } from "../ui/loading.js";
import { hint, pageHead } from "../ui/parts.js";
import { blindRow, withBlindRows } from "./blind-rows.js";
import { exportButton, filteredResults, placeQuery } from "./filters.js";
import { placeTimes, VISIT_HEADINGS, visitRow } from "./visit-rows.js";

const PAGE = 50;
const STATES = { unknown: "Unknown people", pending: "Undecided people" };

const fieldsOf = ({ people, places }) => [
  ["Who", "person_id", [["", "Anyone"], ...people, ...Object.entries(STATES)]],
  ["Place", "place", [["", "Anywhere"], ...places]],
];

export function visitsPage(route) {
  const { app, signal } = route;
  let filters = {};

  function search({ person_id, place }, window) {
    const who = person_id in STATES ? { state: person_id } : { person_id };
    return pagedTable({
      headings: VISIT_HEADINGS,
      async loadPage(from) {
        filters = { ...who, ...(await placeQuery(place)), ...window };
        const page = await api.get(withQuery("v1/visits", { ...filters, limit: PAGE, cursor: from?.cursor }));
        return { ...withBlindRows(page.visits, "began", page, from), totals: page.totals, blind: page.blind };
      },
      renderRow: (item) => (item.isBlind ? blindRow(item, VISIT_HEADINGS.length) : visitRow(item, app)),
      above: ({ totals, blind }) =>
        h(
          "div",
          { class: "padded summary" },
          h("p", { class: "answer" }, summary(totals, blind, window)),
          hint(placeTimes(totals)),
        ),
    });
  }

  const { element, refresh } = filteredResults(route, fieldsOf, search);
  app.site.keepFresh(signal, refresh, { types: VISIT_EVENTS, intervalMs: 30000 });
  const subtitle = `Who was in, where and for how long. Visits are erased after ${counted(app.session.retention_days, "day")}.`;
  return h(
    "div",
    {},
    pageHead(
      "Visits",
      subtitle,
      exportButton(app, () => withQuery("v1/visits.csv", filters)),
    ),
    element,
  );
}

function summary({ visits, seconds }, blind, window) {
  if (visits) return `${counted(visits, "visit")}, ${duration(seconds)} in all`;
  if (isWhollyBlind(blind, window)) return "Cannot tell";
  return blind.length ? "No visits while depthid could see" : "No visits";
}
