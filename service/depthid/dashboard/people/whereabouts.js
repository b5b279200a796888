// Where and when someone was last seen. It never says that they are absent: they may be where no sensor sees.

import { h, whenChanged } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { named, pill } from "../ui/parts.js";

/** The events after which a person's record is worth loading again. */
export const VISIT_EVENTS = ["person.arrived", "person.left", "sensor.up", "sensor.down", "sensor.paused"];

export function whereabouts(site) {
  const element = h("span");
  const show = whenChanged(element, describe);
  return {
    element,
    show({ present, last_seen }) {
      show(present && !site.isLost ? "here" : last_seen);
    },
  };
}

function describe(seen) {
  if (seen === "here") return pill("Here now", "good");
  return seen ? [`Last seen ${moment(seen.time)} · `, named(seen.zone ?? seen.sensor)] : "No sighting on record";
}
