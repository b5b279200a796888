import { today } from "../core/days.js";
import { loadOccupancy, occupancyChart } from "../timeline/occupancy-chart.js";
import { loaded } from "../ui/loading.js";
import { card, linkButton } from "../ui/parts.js";

export function todayCard(site, signal) {
  const { element, reload } = loaded(() => loadOccupancy(today(), 1), occupancyChart);
  site.keepFresh(signal, reload, { intervalMs: 60000 });
  return card("Today", { tools: linkButton("More", "#/occupancy", "small quiet"), look: "today" }, element);
}
