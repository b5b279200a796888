// Whether the site is armed, and the time zone in which rules' hours are read.

import { api } from "../core/api.js";
import { viewerZone } from "../core/days.js";
import { actorName } from "../core/words.js";
import { ask } from "../ui/dialog.js";
import { h, whenChanged } from "../ui/dom.js";
import { roughMoment } from "../ui/format.js";
import { field, select } from "../ui/forms.js";
import { button, hint, pill } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";

export function armingCard({ site, isAdmin }, signal) {
  const change = (body) => api.patch("v1/alerting", body).then(site.refresh);
  const [state, toggle, zone] = [h("div"), h("span"), h("div", { class: "spread" })];
  const showState = whenChanged(state, ({ armed, changed_at, changed_by }) => [
    h(
      "div",
      { class: "titled" },
      pill(armed ? "Armed" : "Disarmed", armed ? "good" : "warn"),
      changed_at && hint(`by ${actorName(changed_by)}, ${roughMoment(changed_at)}`),
    ),
    hint(armed ? "Every rule that is switched on applies." : "Only rules that are set to apply while disarmed do."),
  ]);
  const showToggle = whenChanged(
    toggle,
    (armed) =>
      isAdmin &&
      button(
        armed ? "Disarm" : "Arm",
        orToast(() => change({ armed: !armed })),
        armed ? "" : "primary",
      ),
  );
  const showZone = whenChanged(zone, (words) => [
    h("div", {}, h("h2", {}, "The site’s time"), hint(words)),
    isAdmin && button("Change", () => chooseZone(site.alerting.time_zone, change), "", "Change the time zone"),
  ]);
  site.watch(signal, () => {
    if (!site.alerting) return;
    const { armed, changed_at, changed_by } = site.alerting;
    showState({ armed, changed_at, changed_by });
    showToggle(armed);
    showZone(siteTime(site.alerting));
  });
  return h(
    "section",
    { class: "card arming", "aria-label": "Arming" },
    h("div", { class: "spread" }, state, toggle),
    zone,
  );
}

export const siteTime = ({ time_zone, local_time }) =>
  `It is ${local_time.slice(11, 16)} there (${time_zone ?? "the time zone of depthid’s computer"}).`;

function chooseZone(current, change) {
  const zones = new Set([current, viewerZone(), ...Intl.supportedValuesOf("timeZone"), "UTC"].filter(Boolean));
  const choices = [
    ["", "That of depthid’s computer"],
    ...[...zones].map((zone) => [zone, zone === viewerZone() ? `${zone} (this browser’s)` : zone]),
  ];
  ask("The site’s time zone", {
    fields: field(
      "Time zone",
      select("zone", choices, current ?? viewerZone()),
      "Rules’ days and hours are read in it.",
    ),
    submitLabel: "Save",
    submit: (values) => change({ time_zone: values.get("zone") || null }),
  });
}
