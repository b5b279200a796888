// The way that an alert's subject came, and where they were when it was raised.

import { toPlan } from "../core/placement.js";
import { initialOf, tintOf } from "../ui/colours.js";
import { h, setText } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { Plan } from "../views/plan.js";
import { planScene, sensorScene } from "../views/scenes.js";

export function pathCard(site, signal) {
  const plan = new Plan();
  const caption = h("p", { class: "hint caption" });
  const element = card("Their path", { look: "site" }, plan.element, caption);
  let [alert, steps] = [null, []];

  function draw() {
    const sensor = site.sensorNamed(alert?.sensor ?? steps.at(-1)?.sensor);
    const pointOf = ({ sensor: name, position_xy_m }) => {
      if (!sensor.placement) return name === sensor.name ? position_xy_m : null;
      const placement = site.sensorNamed(name)?.placement;
      return placement && toPlan(placement, position_xy_m);
    };
    const drawn = sensor ? steps.map((step) => ({ ...step, at: pointOf(step) })).filter(({ at }) => at) : [];
    element.hidden = !drawn.length;
    if (!drawn.length) return;
    const scene = sensor.placement ? planScene(site) : sensorScene(site, sensor);
    const { at } = drawn.findLast(({ time }) => Date.parse(time) <= Date.parse(alert.time)) ?? drawn[0];
    plan.show({
      ...scene,
      sensors: scene.sensors.map((each) => ({ ...each, status: "up" })), // how they are now says nothing of then
      people: [{ ...markOf(alert), at }],
      trail: drawn.map((step) => step.at),
    });
    setText(
      caption,
      `From ${moment(drawn[0].time)} to ${moment(drawn.at(-1).time)}. The mark is where they were when the alert was raised.`,
    );
  }

  site.watch(signal, draw);
  return {
    element,
    show(...latest) {
      [alert, steps] = latest;
      draw();
    },
  };
}

function markOf({ person, person_id, when }) {
  const posture = when === "on_floor" ? when : null;
  if (person) return { label: person, badge: initialOf(person), tint: tintOf(person_id), posture };
  return when === "stranger"
    ? { label: "Unknown", badge: "?", tint: "tint-unknown" }
    : { label: "Someone", badge: "?", tint: "tint-pending", posture };
}
