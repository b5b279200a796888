// The first screen: who is in, where and since when, and whether anything is wrong.

import { api } from "../core/api.js";
import { h, keyed, setChildren } from "../ui/dom.js";
import { loaded, spinner } from "../ui/loading.js";
import { card, linkButton, named } from "../ui/parts.js";
import { labelled } from "../views/labels.js";
import { Plan } from "../views/plan.js";
import { isOnPlan, planScene, sensorScene } from "../views/scenes.js";
import { noSensors } from "../views/sensor-choice.js";
import { recentActivity } from "./activity.js";
import { headline } from "./headline.js";
import { hereList, notSeenList } from "./here.js";
import { problemList } from "./problems.js";
import { roomList } from "./rooms.js";
import { todayCard } from "./today.js";

const LOST = { title: "No connection", icon: "blind" };

export function nowPage({ app, signal }) {
  const { site } = app;
  const problems = problemList(app, signal);
  const notSeen = loaded(async () => {
    const { people } = await api.get("v1/people");
    problems.showPeople(people);
    return people.filter(({ since }) => !since);
  }, notSeenList);
  site.keepFresh(signal, notSeen.reload, { types: ["person.arrived", "person.left"] });
  return h(
    "div",
    {},
    headline(site, signal),
    h(
      "div",
      { class: "stack" },
      problems.element,
      h(
        "div",
        { class: "now" },
        h("div", { class: "stack" }, planCard(app, signal), roomList(app, signal), todayCard(site, signal)),
        h(
          "div",
          { class: "stack" },
          card("Here now", { look: "here" }, hereList(app, signal), notSeen.element),
          recentActivity(site, signal),
        ),
      ),
    ),
  );
}

/** The plan, and beside it the floor of each sensor that is not on it. */
function planCard({ site, isAdmin }, signal) {
  const floors = h("div", { class: "floors" });
  const note = h("div", {}, spinner());
  const showFloors = keyed(floors, ({ key }) => key, floorView);
  let isEmpty;
  site.watch(signal, () => {
    if (!site.sensors || document.hidden) return;
    const people = site.isLost ? [] : site.subjects.map(labelled);
    const apart = site.sensors.filter(({ placement }) => !placement);
    const scenes = [
      ...(isOnPlan(site) ? [{ key: "", scene: planScene(site, people) }] : []),
      ...apart.map((sensor) => ({ key: sensor.name, scene: sensorScene(site, sensor, people) })),
    ];
    showFloors(scenes.map((each) => ({ ...each, blind: site.isLost && LOST })));
    if (isEmpty !== (isEmpty = !scenes.length)) setChildren(note, isEmpty && noSensors());
  });
  const tools = isAdmin && linkButton("Edit the plan", "#/plan", "small quiet");
  return card("Plan", { tools, look: "site" }, note, floors);
}

function floorView({ key }) {
  const plan = new Plan(key ? `Floor of ${key}` : "Floor plan");
  const caption = key && h("figcaption", { class: "hint" }, named(key), " is not placed on the plan");
  return {
    element: h("figure", { class: key ? "apart" : "whole" }, plan.element, caption),
    update: ({ scene, blind }) => plan.show(scene, { blind }),
  };
}
