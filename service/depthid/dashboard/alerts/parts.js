import { api } from "../core/api.js";
import { actorName } from "../core/words.js";
import { roughMoment } from "../ui/format.js";
import { button, pill } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";

export function acknowledgeButton({ site, isStaff }, ids, look, label = "Acknowledge") {
  const acknowledge = orToast(() => api.post("v1/alerts/acknowledge", { ids }).then(site.refresh));
  return isStaff && button(label, acknowledge, look);
}

export const answerTo = ({ acknowledged, acknowledged_by, acknowledged_at }) =>
  acknowledged ? `Acknowledged by ${actorName(acknowledged_by)}, ${roughMoment(acknowledged_at)}` : pill("Open", "bad");

/** Calls `reload` every few seconds, and at once when an alert is raised or acknowledged. */
export function followAlerts(site, signal, reload) {
  const stateOf = () => `${site.alerting?.open} ${site.newestAlert?.id}`;
  let state = stateOf();
  site.keepFresh(signal, reload);
  site.watch(signal, () => state !== (state = stateOf()) && reload());
}
