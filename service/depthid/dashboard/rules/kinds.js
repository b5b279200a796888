// What each kind of rule takes. `places` are the kinds of place that it may be limited to, and an `isUnseen` one has nobody to keep silhouettes of.

const ANYWHERE = ["zone_id", "sensor"];

export const KINDS = {
  stranger: { label: "An unknown person is seen", places: ANYWHERE, for_s: 0 },
  on_floor: { label: "Someone is on the floor", who: true, places: ANYWHERE, for_s: 10, always: true, quiet_s: 0 },
  enters: { label: "Someone enters", who: true, places: ["zone_id"] },
  leaves: { label: "Someone leaves", who: true, places: ["zone_id"] },
  stays: { label: "Someone stays too long", who: true, places: ANYWHERE, for_s: 1800 },
  not_seen: {
    label: "Someone has not been seen by a time",
    who: true,
    places: ANYWHERE,
    always: true,
    isUnseen: true,
    hours: { start: "00:00", end: "10:00" },
  },
  crowd: { label: "Too many people", places: ANYWHERE, for_s: 2, more_than: 4 },
  sensor_down: { label: "A sensor is down", places: ["sensor"], for_s: 30, always: true, isUnseen: true },
};

export const DAYS = { mon: "Mon", tue: "Tue", wed: "Wed", thu: "Thu", fri: "Fri", sat: "Sat", sun: "Sun" };

export function newRule(when) {
  const { for_s, more_than, hours, always = false, quiet_s = 60 } = KINDS[when];
  return { when, for_s, more_than, hours, always, quiet_s, repeat_s: 300, days: Object.keys(DAYS), notify: [] };
}
