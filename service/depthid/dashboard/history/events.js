// Events in plain words, and the groups by which they are filtered.

import { blindReason } from "../core/words.js";
import { detail } from "../ui/details.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { joined, named, personLink } from "../ui/parts.js";

const NOTICED_LATE_MS = 2000;

const VISITS = ["person.arrived", "person.left"];
const ZONES = ["zone.entered", "zone.left"];
const FALLS = ["person.on_floor", "person.got_up"];
const OUTAGES = ["sensor.up", "sensor.down", "sensor.paused", "sensor.moved", "gap"];

export const KINDS = {
  main: { label: "Main events", types: [...VISITS, "person.unknown", ...FALLS, ...ZONES, "sensor.moved"] },
  visits: { label: "Arrivals and departures", types: VISITS },
  unknown: { label: "Unknown people", types: ["person.unknown"] },
  falls: { label: "On the floor", types: FALLS },
  zones: { label: "Zone crossings", types: ZONES },
  names: { label: "Names given and withdrawn", types: ["person.identified", "person.retracted"] },
  outages: { label: "Sensors and gaps", types: OUTAGES },
  all: { label: "Everything", types: [] },
};

export const WORDING = {
  "track.started": () => ["", "Someone came into view"],
  "track.ended": (who) => ["", who, " went out of view"],
  "person.identified": (who) => ["good", who, " was recognised"],
  "person.retracted": (who) => ["warn", "The name ", who, " was withdrawn"],
  "person.unknown": () => ["warn", "An unknown person was seen"],
  "person.arrived": (who) => ["good", who, " arrived"],
  "person.left": (who) => ["", who, " left"],
  "person.on_floor": (who) => ["bad", who, " went down on the floor"],
  "person.got_up": (who) => ["good", who, " got up"],
  "zone.entered": (who, { zone }) => ["zone", who, " entered ", named(zone)],
  "zone.left": (who, { zone }) => ["zone", who, " left ", named(zone)],
  "sensor.up": (_, { sensor }) => ["good", `Sensor ${sensor} is live`],
  "sensor.down": (_, { sensor }) => ["bad", `Sensor ${sensor} went down`],
  "sensor.paused": (_, { sensor }) => ["warn", `Sensor ${sensor} was paused`],
  "sensor.moved": (_, { sensor }) => ["warn", `Sensor ${sensor} was moved`],
  gap: () => ["bad", "Events may be missing"],
};

export function describeEvent(event) {
  const who = event.person ? personLink(event.person_id, event.person) : "Someone";
  const [tone, ...words] = WORDING[event.type](who, event);
  return h("span", { class: `event ${tone}` }, h(event.mistaken ? "s" : "span", {}, words));
}

export function eventDetails({ type, time, score, since, reason, visitor, mistaken, sensor, track }) {
  const isEnd = ["person.left", "track.ended", "sensor.down", "sensor.paused"].includes(type);
  const plain = [
    mistaken && "marked as someone else",
    type === "gap" ? blindReason(reason) : reason?.replaceAll("_", " "),
    since &&
      Date.parse(time) - Date.parse(since) >= NOTICED_LATE_MS &&
      `${isEnd ? "last seen" : "since"} ${moment(since)}`,
  ].filter(Boolean);
  const technical = [
    score !== null && `match ${score.toFixed(2)}`,
    track !== null && `${sensor} track ${track}`,
    visitor && `visitor ${visitor}`,
  ].filter(Boolean);
  return [joined(plain), technical.length > 0 && detail(plain.length > 0 && " · ", joined(technical))];
}
