// One line on the whole site. It gives a count only while every sensor sees.

import { h, whenChanged } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { named } from "../ui/parts.js";

const MOST_NAMES = 8;

export function occupancySummary(site, signal) {
  const element = h("span", { class: "occupancy" }, "Loading…");
  const show = whenChanged(element, describe);
  site.watch(signal, () => {
    if (site.isLost || site.sensors) show({ occupancy: site.occupancy, blind: blindSpots(site) });
  });
  return element;
}

function blindSpots({ isLost, sensors }) {
  if (isLost) return ["depthid cannot be reached"];
  if (!sensors.length) return ["there is no sensor"];
  return sensors.filter(({ status }) => status !== "up").map(({ name, status }) => `${name} is ${status}`);
}

function describe({ occupancy, blind }) {
  if (blind.length || occupancy.count === null) {
    return [h("strong", {}, "Cannot tell who is here"), blind.length > 0 && `: ${blind.join(", ")}`];
  }
  const { count, people, unknown, pending } = occupancy;
  if (count === 0) return h("strong", {}, "Nobody is here");
  const parts = [
    ...people.slice(0, MOST_NAMES).map(({ person }) => named(person)),
    people.length > MOST_NAMES && `${people.length - MOST_NAMES} more`,
    unknown && `${unknown} unknown`,
    pending && count > people.length + unknown && `${count - people.length - unknown} undecided`,
  ].filter(Boolean);
  return [
    h("strong", {}, `${counted(count, "person", "people")} here`),
    parts.map((part, n) => [n ? ", " : ": ", part]),
  ];
}
