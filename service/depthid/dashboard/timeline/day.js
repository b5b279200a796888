// Where someone was through a day: a lane for each place, or one lane for each day of a week.

import { daysFrom, windowOf } from "../core/days.js";
import { spanOf, union, within, without } from "../core/spans.js";
import { byText } from "../core/text.js";
import { h } from "../ui/dom.js";
import { dayName, duration } from "../ui/format.js";
import { named } from "../ui/parts.js";
import { axis, bands, future, gridLines, hourTicks, legend } from "./axis.js";
import { blindTitle, isWhollyBlind } from "./blind.js";

const COLOURS = 6;

const staysOf = ({ visits }) => visits.flatMap(({ stays }) => stays);

/** The site's rooms, and any that only the history still knows. */
const roomsOf = (days, siteRooms) =>
  [...new Set([...siteRooms, ...days.flatMap((found) => [...staysOf(found), ...found.blind]).map(({ room }) => room)])]
    .filter(Boolean)
    .sort(byText);

const lookOf = (room, rooms) => `room-${rooms.indexOf(room) % COLOURS}`;

/** A stay that lasted through an outage is broken there: nobody knows that it did. */
function seenSpans(stays, blind) {
  const holes = (stay) => blind.filter(({ sensor }) => !sensor || sensor === stay.sensor).map(spanOf);
  return union(stays.flatMap((stay) => without(spanOf(stay), holes(stay))));
}

/** A zone has no sensor of its own: it is blind to someone while the room that they are in is. */
function blindInZones(stays, blind) {
  const during = (stay, each) =>
    within([spanOf(each)], { since: stay.began, until: stay.ended }).map((span) => {
      const [began, ended] = span.map((timeMs) => new Date(timeMs).toISOString());
      return { ...each, sensor: null, began, ended };
    });
  return blind.flatMap((each) =>
    each.sensor ? stays.filter(({ sensor }) => sensor === each.sensor).flatMap((stay) => during(stay, each)) : each,
  );
}

const blindBands = (blind, window) => blind.map((each) => bands([spanOf(each)], window, "hatched", blindTitle(each)));

function lane(label, day, total, ...content) {
  const window = windowOf(day);
  const track = h("div", { class: "track" }, gridLines(hourTicks(day), window), content, future(window));
  return h("li", { class: "lane" }, h("span", {}, label), track, h("b", {}, total));
}

const lanes = (day, items) =>
  h(
    "div",
    { class: "timeline" },
    h("ul", {}, items),
    h("div", { class: "lane" }, h("span"), axis(hourTicks(day), windowOf(day))),
  );

const totalOf = (seconds, blind, window) => (seconds ? duration(seconds) : isWhollyBlind(blind, window) ? "?" : "–");

export function dayTimeline(found, siteRooms) {
  const { day, blind, totals } = found;
  const [window, stays, rooms] = [windowOf(day), staysOf(found), roomsOf([found], siteRooms)];
  const telling = rooms.filter((room) => [...stays, ...blind].some((each) => each.room === room));
  const zoneBlind = blindInZones(stays, blind);
  const placeLane = (label, look, ownStays, ownBlind, seconds) =>
    lane(
      [named(label), look === "in-zone" && h("span", { class: "kind" }, " (zone)")],
      day,
      totalOf(seconds, ownBlind, window),
      blindBands(ownBlind, window),
      bands(seenSpans(ownStays, ownBlind), window, look, label),
    );
  const roomLane = (room) =>
    placeLane(
      room,
      lookOf(room, rooms),
      stays.filter((stay) => stay.room === room),
      blind.filter((each) => !each.sensor || each.room === room),
      totals.rooms.find((each) => each.room === room)?.seconds,
    );
  const zoneLane = ({ zone_id, zone, seconds }) =>
    placeLane(
      zone,
      "in-zone",
      stays.filter((stay) => stay.zone_id === zone_id),
      zoneBlind,
      seconds,
    );
  return lanes(day, [telling.length ? telling.map(roomLane) : roomLane("Anywhere"), totals.zones.map(zoneLane)]);
}

export function weekTimeline(days, siteRooms) {
  const rooms = roomsOf(days, siteRooms);
  const dayLane = (found) => {
    const { day, blind, totals } = found;
    const window = windowOf(day);
    const inRoom = (room) =>
      bands(
        seenSpans(
          staysOf(found).filter((stay) => stay.room === room),
          blind,
        ),
        window,
        lookOf(room, rooms),
        room,
      );
    return lane(
      dayName(day),
      day,
      totalOf(totals.seconds, blind, window),
      blindBands(blind, window),
      rooms.map(inRoom),
    );
  };
  const toCome = daysFrom(days[0].day, 7).slice(days.length);
  return [
    lanes(days[0].day, [days.map(dayLane), toCome.map((day) => lane(dayName(day), day, ""))]),
    legend(...rooms.map((room) => [lookOf(room, rooms), named(room)]), ["hatched", "A sensor could not see"]),
  ];
}
