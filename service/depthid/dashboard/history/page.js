import { api, withQuery } from "../core/api.js";
import { remember } from "../core/router.js";
import { correctName } from "../people/correction.js";
import { h, setChildren } from "../ui/dom.js";
import { counted, timeElement } from "../ui/format.js";
import { loaded, pagedTable } from "../ui/loading.js";
import { button, downloadButton, emptyState, notice, pageHead, row } from "../ui/parts.js";
import { describeEvent, eventDetails } from "./events.js";
import { filterForm, loadChoices, searchOf } from "./filters.js";

const PAGE = 50;

export function historyPage({ app: { site, session, isAdmin }, query, signal }) {
  const results = h("div", { class: "card" });
  const exportLink = downloadButton("Export CSV", "v1/history.csv");
  let reload = null;

  function search(values) {
    query = values;
    remember(query);
    const filters = searchOf(values);
    exportLink.href = withQuery("v1/history.csv", filters);
    if (filters.since && filters.until && filters.since >= filters.until) {
      return setChildren(results, notice("warn", "“Until” must be later than “From”."));
    }
    const events = pagedTable({
      headings: ["Time", "Event", "Sensor", "Details", ""],
      async loadPage(cursor) {
        const page = await api.get(withQuery("v1/history", { ...filters, limit: PAGE, cursor }));
        return { items: page.events, next: page.next_cursor };
      },
      renderRow: eventRow,
      empty: emptyState("No events", "Nothing on record matches these filters."),
    });
    reload = events.reload;
    setChildren(results, events.element);
  }

  function eventRow(event) {
    const canCorrect = isAdmin && event.person && event.track !== null && !event.mistaken;
    const correction = canCorrect && button("Wrong name?", () => correctName(event, reload), "small quiet");
    return row(timeElement(event.time), describeEvent(event), event.sensor, eventDetails(event), correction);
  }

  const content = loaded(loadChoices, (choices) =>
    h("div", { class: "stack" }, filterForm(choices, query, search), results),
  );
  site.on([], signal, () => content.reload().then(reload)); // after an erasure, the name must go from here too
  const subtitle = `Newest first. Events are erased after ${counted(session.retention_days, "day")}.`;
  return h(
    "div",
    {},
    pageHead(
      "History",
      subtitle,
      button("Refresh", () => reload?.()),
      exportLink,
    ),
    content.element,
  );
}
