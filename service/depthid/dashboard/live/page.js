import { problemNotices, sensorProblems } from "../now/problems.js";
import { detailsSwitch } from "../ui/details.js";
import { h, whenChanged } from "../ui/dom.js";
import { card, pageHead } from "../ui/parts.js";
import { followSensor } from "../views/feed.js";
import { Picture } from "../views/picture.js";
import { BESIDE_PICTURE, Plan } from "../views/plan.js";
import { liveScene, zonesSeenBy } from "../views/scenes.js";
import { sensorChoice } from "../views/sensor-choice.js";
import { Enrolment } from "./enrolment.js";
import { sensorHealth } from "./health.js";
import { inViewList } from "./in-view.js";

export function livePage(route) {
  const { app, query, signal } = route;
  const enrolment = app.isAdmin ? new Enrolment(app.site, query.enrol, signal) : null;
  return h(
    "div",
    {},
    pageHead(
      "Live",
      "What one sensor sees. Pictures are made only while they are shown, and are not stored.",
      detailsSwitch(),
    ),
    sensorChoice(route, (sensor, sensorSignal) => sensorView(app, sensor, sensorSignal, enrolment)),
  );
}

function sensorView(app, sensor, signal, enrolment) {
  const picture = new Picture();
  const plan = new Plan("Floor plan", BESIDE_PICTURE);
  const health = sensorHealth(app);
  const list = inViewList(app, enrolment);
  const problems = h("div", { class: "wide", role: "status" });
  const showProblems = whenChanged(problems, problemNotices);

  followSensor(app, sensor, signal, (view) => {
    const zones = zonesSeenBy(app.site, view.sensor);
    picture.show(view, { zones, onPick: enrolment?.pick, picked: enrolment?.trackOn(sensor.name) });
    plan.show(liveScene(app.site, view), { blind: view.blind });
    health.show(view);
    list.show(view, zones);
    showProblems(sensorProblems(view.sensor));
  });

  const legend = h("p", { class: "hint caption" }, "The shaded floor is as far as the sensor sees now.");
  return h(
    "div",
    { class: "live" },
    problems,
    card(sensor.name, { tools: health.tools, look: "sensor" }, picture.element, health.facts),
    h("div", { class: "stack" }, enrolment?.element, card("In view", {}, list.element)),
    card("From above", {}, plan.element, legend),
  );
}
