// The frame of a page that shows one sensor at a time.

import { remember } from "../core/router.js";
import { successiveSignals } from "../core/tasks.js";
import { h, keyed, setChildren, setText } from "../ui/dom.js";
import { spinner } from "../ui/loading.js";
import { button, emptyState } from "../ui/parts.js";

export const STATUS = {
  up: { text: "Live", tone: "good" },
  starting: { text: "Starting", tone: "warn" },
  paused: { text: "Paused", tone: "warn" },
  down: { text: "Down", tone: "bad" },
};

export const noSensors = () =>
  emptyState("No sensor yet", [
    "Start one with ",
    h("code", {}, "depthid serve --source kinect"),
    ". It appears here.",
  ]);

/** Tabs, where there are several sensors, above `render(sensor, signal)` of the chosen one. */
export function sensorChoice({ app: { site }, query, signal }, render) {
  const tabs = h("div", { class: "tabs", role: "group", "aria-label": "Sensor" });
  const content = h("div", {}, spinner());
  const nextSignal = successiveSignals(signal);
  let wanted = query.sensor;
  let shown;

  const showTabs = keyed(
    tabs,
    ({ name }) => name,
    ({ name }) => {
      const status = h("span");
      const element = button([name, status], () => choose(name));
      const update = (sensor) => {
        element.ariaPressed = `${name === shown}`;
        status.className = `pill ${STATUS[sensor.status].tone}`;
        setText(status, STATUS[sensor.status].text);
      };
      return { element, update };
    },
  );

  function choose(name) {
    wanted = name;
    remember({ ...query, sensor: name });
    update();
  }

  function update() {
    if (!site.sensors) return;
    const sensor = site.sensorNamed(wanted) ?? site.sensorNamed(shown) ?? site.sensors[0];
    if ((sensor?.name ?? null) !== shown) {
      shown = sensor?.name ?? null;
      const sensorSignal = nextSignal();
      setChildren(content, sensor ? render(sensor, sensorSignal) : h("div", { class: "card" }, noSensors()));
    }
    showTabs(site.sensors.length > 1 ? site.sensors : []);
  }

  site.watch(signal, update);
  return h("div", { class: "stack" }, tabs, content);
}
