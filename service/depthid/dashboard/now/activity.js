import { api, withQuery } from "../core/api.js";
import { describeEvent, KINDS } from "../history/events.js";
import { h } from "../ui/dom.js";
import { timeElement } from "../ui/format.js";
import { loaded } from "../ui/loading.js";
import { card, emptyState, linkButton } from "../ui/parts.js";

const SHOWN = 6;

export function recentActivity(site, signal) {
  const types = [...KINDS.main.types, ...KINDS.outages.types];
  const item = (event) => h("li", {}, describeEvent(event), timeElement(event.time));
  const { element, reload } = loaded(
    () => api.get(withQuery("v1/history", { type: types, limit: SHOWN })),
    ({ events }) =>
      events.length
        ? h("ul", { class: "activity" }, events.map(item))
        : emptyState("Nothing yet", "Arrivals and departures appear here."),
  );
  site.on(types, signal, reload);
  return card("Recent activity", { tools: linkButton("See all", "#/history", "small quiet") }, element);
}
