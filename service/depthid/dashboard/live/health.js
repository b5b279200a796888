// A sensor's state and mounting, and the buttons that pause, resume and remove it.

import { api, path } from "../core/api.js";
import { askToRemove } from "../ui/dialog.js";
import { h, setText, whenChanged } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { button, facts, pill } from "../ui/parts.js";
import { STATUS } from "../views/sensor-choice.js";
import { pauseSensors, resumeSensors } from "./pausing.js";

export function sensorHealth(app) {
  const { site, isAdmin, isStaff } = app;
  let sensor;
  const remove = () =>
    askToRemove(
      `Remove ${sensor.name}?`,
      "For a sensor that is gone for good. Its zones and ignored regions go too; its history stays.",
      () => api.delete(path`v1/sensors/${sensor.name}`).then(site.refresh),
    );
  const toggle = button(
    "Pause",
    () => (sensor.paused ? resumeSensors(app, [sensor]) : pauseSensors(app, sensor.name, [sensor])),
    "small",
  );
  const removal = button("Remove", remove, "small");
  const status = h("span", { role: "status" });
  const details = h("div");
  const showStatus = whenChanged(status, ({ text, tone }) => pill(text, tone));
  const showDetails = whenChanged(details, facts);

  return {
    tools: [status, isAdmin && removal, isStaff && toggle],
    facts: details,
    show(view) {
      sensor = view.sensor;
      showStatus(view.blind && sensor.status === "up" ? { text: "Not live", tone: "warn" } : STATUS[sensor.status]);
      showDetails(describe(sensor, view.blind));
      setText(toggle, sensor.paused ? "Resume" : "Pause");
      toggle.hidden = sensor.paused && !sensor.paused_until && !isAdmin;
      removal.hidden = sensor.status !== "down";
    },
  };
}

function describe({ room, fps, size_wh_px, floor, last_frame_at }, blind) {
  const tiltDeg = floor && Math.round((Math.asin(Math.min(1, -floor.up[2])) * 180) / Math.PI);
  return [
    ["Room", room],
    blind ? ["Last frame", last_frame_at ? moment(last_frame_at) : "None yet"] : ["Rate", `${Math.round(fps)} fps`],
    ["Picture", size_wh_px?.join(" × ") ?? "–"],
    ["Height", floor ? `${floor.sensor_height_m.toFixed(1)} m` : "No floor found"],
    ["Tilt", floor ? (tiltDeg ? `${Math.abs(tiltDeg)}° ${tiltDeg > 0 ? "down" : "up"}` : "Level") : "–"],
  ];
}
