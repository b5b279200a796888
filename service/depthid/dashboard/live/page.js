import { withQuery } from "../core/api.js";
import { h, whenChanged } from "../ui/dom.js";
import { card, linkButton, notice, pageHead } from "../ui/parts.js";
import { followSensor } from "../views/feed.js";
import { Picture } from "../views/picture.js";
import { Plan } from "../views/plan.js";
import { sensorChoice } from "../views/sensor-choice.js";
import { recentActivity } from "./activity.js";
import { Enrolment } from "./enrolment.js";
import { sensorHealth } from "./health.js";
import { inViewList } from "./in-view.js";
import { occupancySummary } from "./occupancy.js";

export function livePage(route) {
  const { app, query, signal } = route;
  const enrolment = app.isAdmin ? new Enrolment(app, query.enrol, signal) : null;
  const activity = recentActivity(app.site, signal);
  return h(
    "div",
    {},
    pageHead("Live", occupancySummary(app.site, signal)),
    sensorChoice(route, (sensor, sensorSignal) => sensorView(app, sensor, sensorSignal, enrolment, activity)),
  );
}

function sensorView(app, sensor, signal, enrolment, activity) {
  const picture = new Picture();
  const plan = new Plan();
  const health = sensorHealth(app);
  const list = inViewList(app, enrolment);
  const warnings = h("div", { class: "stack wide", role: "status" });
  const showWarnings = whenChanged(warnings, sensorWarnings);

  followSensor(sensor, signal, (view) => {
    const zones = app.site.zonesOf(sensor.name);
    const { name, needs_review, over_limit } = view.sensor;
    picture.show(view, { zones, onPick: enrolment?.pick, picked: enrolment?.trackOn(name) });
    plan.show(view, { zones });
    health.show(view);
    list.show(view, zones);
    showWarnings({ name, needs_review, isCrowded: over_limit > 0 });
  });

  const legend = h("p", { class: "hint caption" }, "The shaded floor is as far as the sensor sees now.");
  return h(
    "div",
    { class: "live" },
    warnings,
    card(sensor.name, { tools: health.tools, look: "sensor" }, picture.element, health.facts),
    h("div", { class: "stack" }, enrolment?.element, card("In view", {}, list.element)),
    h("div", { class: "aside" }, card("Floor plan", {}, plan.element, legend), activity),
  );
}

function sensorWarnings({ name, needs_review, isCrowded }) {
  const review = linkButton("Review", withQuery("#/zones", { sensor: name }));
  return [
    needs_review && notice("warn", "This sensor has been moved. Its zones and ignored regions may be off.", review),
    isCrowded && notice("warn", "More people are in view than this sensor is set to follow. Some are left out."),
  ];
}
