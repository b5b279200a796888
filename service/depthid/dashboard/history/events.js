// Events in plain words, and the groups by which they are filtered.

import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { named } from "../ui/parts.js";

const VISITS = ["person.arrived", "person.left"];
const ZONES = ["zone.entered", "zone.left"];
const OUTAGES = ["sensor.up", "sensor.down", "sensor.paused", "sensor.moved", "gap"];

// A gap or an outage belongs beside visits: without it, the silence would read as an empty room.
export const KINDS = {
  main: { label: "Main events", types: [...VISITS, "person.unknown", ...ZONES, ...OUTAGES] },
  visits: { label: "Arrivals and departures", types: VISITS },
  unknown: { label: "Unknown people", types: ["person.unknown"] },
  zones: { label: "Zone crossings", types: ZONES },
  names: { label: "Names given and withdrawn", types: ["person.identified", "person.retracted"] },
  outages: { label: "Sensors and gaps", types: OUTAGES },
  all: { label: "Everything", types: [] },
};

const WORDING = {
  "track.started": () => ["", "Someone came into view"],
  "track.ended": (who) => ["", who, " went out of view"],
  "person.identified": (who) => ["good", who, " was recognised"],
  "person.retracted": (who) => ["warn", "The name ", who, " was withdrawn"],
  "person.unknown": () => ["warn", "An unknown person was seen"],
  "person.arrived": (who) => ["good", who, " arrived"],
  "person.left": (who) => ["", who, " left"],
  "zone.entered": (who, { zone }) => ["zone", who, " entered ", named(zone)],
  "zone.left": (who, { zone }) => ["zone", who, " left ", named(zone)],
  "sensor.up": (_, { sensor }) => ["good", `Sensor ${sensor} is live`],
  "sensor.down": (_, { sensor }) => ["bad", `Sensor ${sensor} went down`],
  "sensor.paused": (_, { sensor }) => ["warn", `Sensor ${sensor} was paused`],
  "sensor.moved": (_, { sensor }) => ["warn", `Sensor ${sensor} was moved`],
  gap: () => ["bad", "Events may be missing"],
};

const GAP_REASONS = {
  restart: "depthid was not running",
  redis_restart: "Redis restarted",
  messages_lost: "depthid fell behind",
  storage: "the database could not be written",
  silence: "a sensor was briefly silent",
  restore: "a backup was restored",
};

export function describeEvent(event) {
  const who = event.person ? h("a", { href: `#/people/${event.person_id}` }, named(event.person)) : "Someone";
  const [tone, ...words] = WORDING[event.type](who, event);
  return h("span", { class: `event ${tone}` }, h(event.mistaken ? "s" : "span", {}, words));
}

export function eventDetails({ type, score, since, reason, visitor, mistaken }) {
  const isEnd = ["person.left", "track.ended", "sensor.down", "sensor.paused"].includes(type);
  return [
    mistaken && "marked as someone else",
    type === "gap" ? (GAP_REASONS[reason] ?? reason) : reason,
    since && `${isEnd ? "last seen" : "since"} ${moment(since)}`,
    score !== null && `match ${score.toFixed(2)}`,
    visitor && `visitor ${visitor}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
