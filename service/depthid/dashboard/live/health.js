// A sensor's state and mounting, and the buttons that pause, resume and remove it.

import { api, path } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { h, setText, whenChanged } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { button, facts, pill } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";
import { STATUS } from "../views/sensor-choice.js";

export function sensorHealth({ site, session, isAdmin }) {
  let sensor;
  const address = () => path`v1/sensors/${sensor.name}`;
  const setPaused = (paused) => api.patch(address(), { paused }).then(site.refresh);

  const pause = () =>
    ask(`Pause ${sensor.name}?`, {
      fields: h(
        "p",
        {},
        "Nobody is followed, named or shown until it is resumed. The pause goes into the audit trail.",
      ),
      submitLabel: "Pause",
      submit: () => setPaused(true),
    });
  const remove = () =>
    ask(`Remove ${sensor.name}?`, {
      fields: h(
        "p",
        {},
        "For a sensor that is gone for good. Its zones and ignored regions go too; its history stays.",
      ),
      submitLabel: "Remove",
      look: "danger",
      submit: () => api.delete(address()).then(site.refresh),
    });

  const toggle = button(
    "Pause",
    orToast(async () => (sensor.paused ? setPaused(false) : pause())),
    "small",
  );
  const removal = button("Remove", remove, "small");
  const status = h("span", { role: "status" });
  const details = h("div");
  const showStatus = whenChanged(status, ({ text, tone }) => pill(text, tone));
  const showDetails = whenChanged(details, facts);

  return {
    tools: [session.simulated && pill("Simulated", "plain"), status, isAdmin && [removal, toggle]],
    facts: details,
    show(view) {
      sensor = view.sensor;
      showStatus(view.blind && sensor.status === "up" ? { text: "Not live", tone: "warn" } : STATUS[sensor.status]);
      showDetails(describe(sensor, view.blind));
      setText(toggle, sensor.paused ? "Resume" : "Pause");
      removal.hidden = sensor.status !== "down";
    },
  };
}

function describe({ fps, size_wh_px, floor, last_frame_at }, blind) {
  const tiltDeg = floor && Math.round((Math.asin(Math.min(1, -floor.up[2])) * 180) / Math.PI);
  return [
    blind ? ["Last frame", last_frame_at ? moment(last_frame_at) : "None yet"] : ["Rate", `${Math.round(fps)} fps`],
    ["Picture", size_wh_px?.join(" × ") ?? "–"],
    ["Height", floor ? `${floor.sensor_height_m.toFixed(1)} m` : "No floor found"],
    ["Tilt", floor ? (tiltDeg ? `${Math.abs(tiltDeg)}° ${tiltDeg > 0 ? "down" : "up"}` : "Level") : "–"],
  ];
}
