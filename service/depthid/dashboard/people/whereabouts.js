// Where and when someone was last seen. It never says that they are absent: they may be where no sensor sees.

import { h, whenChanged } from "../ui/dom.js";
import { roughMoment } from "../ui/format.js";
import { joined, named, pill } from "../ui/parts.js";

/** The events after which a person's record is worth loading again. */
export const VISIT_EVENTS = ["person.arrived", "person.left", "sensor.up", "sensor.down", "sensor.paused"];

export function whereabouts(site) {
  const element = h("span", { class: "whereabouts" });
  const show = whenChanged(element, describe);
  return {
    element,
    show({ present, last_seen, since }) {
      const isHere = present && !site.isLost;
      const time = isHere
        ? `in since ${roughMoment(since ?? last_seen.time)}`
        : last_seen && `last seen ${roughMoment(last_seen.time)}`;
      show({ isHere, isUnsure: present === null || site.isLost, place: last_seen?.room, time });
    },
  };
}

function describe({ isHere, isUnsure, place, time }) {
  const state = isHere ? pill("Here", "good") : isUnsure && pill("Cannot tell", "warn");
  return [state, h("span", {}, time ? joined([place && named(place), time]) : "No sighting on record")];
}
