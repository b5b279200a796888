// What a `Plan` draws. A scene is {picture, sensors, zones, people, trail}, all in the metres of one floor: the site's
// plan, or the floor of one sensor.

import { fromPlan, ORIGIN, toPlan } from "../core/placement.js";

const moved = (zone, move) => ({ ...zone, polygon_xy_m: zone.polygon_xy_m.map(move) });

export const isOnPlan = (site) => Boolean(site.picture) || site.sensors.some(({ placement }) => placement);

/** `sensors` may stand elsewhere than the site's do, while one is being moved. */
export function planScene(site, people = [], sensors = site.sensors) {
  const placed = sensors.filter(({ placement }) => placement);
  const theirs = (show) => placed.flatMap(({ name, placement }) => show(name, (point) => toPlan(placement, point)));
  return {
    picture: site.picture,
    sensors: placed,
    zones: [...site.zonesOf(), ...theirs((name, move) => site.zonesOf(name).map((zone) => moved(zone, move)))],
    people: theirs((name, move) =>
      people.filter(({ sensor }) => sensor === name).map((each) => ({ ...each, at: move(each.position_xy_m) })),
    ),
  };
}

export function sensorScene(site, sensor, people = []) {
  return {
    sensors: [{ ...sensor, placement: ORIGIN }],
    zones: site.zonesOf(sensor.name),
    people: people.filter((each) => each.sensor === sensor.name).map((each) => ({ ...each, at: each.position_xy_m })),
  };
}

/** Its own zones and those of the plan, on its floor. */
export function zonesSeenBy(site, { name, placement }) {
  const shared = placement ? site.zonesOf().map((zone) => moved(zone, (point) => fromPlan(placement, point))) : [];
  return [...site.zonesOf(name), ...shared];
}

/** As the sensor's live stream has it. */
export function liveScene(site, { sensor, people, frame, blind }) {
  const seeing = { ...sensor, room: "Sensor", status: "up", reach_xy_m: frame?.reach_xy_m ?? sensor.reach_xy_m };
  return sensorScene(site, seeing, blind ? [] : people.map((each) => ({ ...each, subject: each.track })));
}
