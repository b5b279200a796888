import { api, path } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { duration } from "../ui/format.js";
import { field, select } from "../ui/forms.js";
import { orToast } from "../ui/toast.js";

const MINUTES = [15, 30, 60, 120, 240, 480];

const change = (site, sensors, body) =>
  Promise.all(sensors.map(({ name }) => api.patch(path`v1/sensors/${name}`, body))).finally(site.refresh);

/** Only an admin may pause with no end. */
export function pauseSensors({ site, isAdmin }, title, sensors) {
  const choices = MINUTES.map((minutes) => [minutes, duration(60 * minutes)]);
  ask(`Pause ${title}?`, {
    fields: [
      h(
        "p",
        {},
        "Nobody there is followed, named or shown, and no fall is noticed. The pause goes into the audit trail.",
      ),
      field("For how long", select("minutes", isAdmin ? [...choices, ["", "Until it is resumed"]] : choices, 30)),
    ],
    submitLabel: "Pause",
    submit: (values) =>
      change(site, sensors, { paused: true, pause_minutes: Number(values.get("minutes")) || undefined }),
  });
}

export const resumeSensors = orToast(({ site }, sensors) => change(site, sensors, { paused: false }));
