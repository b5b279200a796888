// Times are shown in the browser's zone and language.

import { addDays, dayOf, startOf, today } from "../core/days.js";
import { h } from "./dom.js";

const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};

const clock = formatter({ timeStyle: "medium" });
const date = formatter({ dateStyle: "medium" });
const shortDay = formatter({ weekday: "short", day: "numeric", month: "short" });
const longDay = formatter({ dateStyle: "full" });

export const minute = formatter({ timeStyle: "short" });
export const hour = formatter({ hour: "numeric" });
export const weekday = formatter({ weekday: "short" });
export const dated = formatter({ dateStyle: "medium", timeStyle: "short" });

const isOn = (time, day) => dayOf(new Date(time)) === day;

/** To the second. The time alone if it is today's. */
export const moment = (time) => (isOn(time, today()) ? clock(time) : `${date(time)}, ${clock(time)}`);

/** To the minute. The time alone if it is on that day. */
export const roughMoment = (time, day = today()) =>
  isOn(time, day) ? minute(time) : `${shortDay(time)}, ${minute(time)}`;

export const timeElement = (time) => h("time", { datetime: time, title: time }, moment(time));

export const dayName = (day) => shortDay(startOf(day));

export const fullDayName = (day) => longDay(startOf(day));

export const plainDate = (day) => date(startOf(day));

export const weekName = (monday) =>
  new Intl.DateTimeFormat(undefined, { dateStyle: "long" }).formatRange(startOf(monday), startOf(addDays(monday, 6)));

/** A line never breaks between the two. */
const amount = (count, unit) => `${count}\u00a0${unit}`;

/** With no more than two units. */
export function duration(seconds) {
  if (Math.round(seconds) < 60) return amount(Math.round(seconds), "s");
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return amount(minutes, "min");
  const hours = amount(Math.floor(minutes / 60), "h");
  return minutes % 60 ? `${hours} ${amount(minutes % 60, "min")}` : hours;
}

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const people = (count) => counted(count, "person", "people");

export const listed = (words) => new Intl.ListFormat("en-GB").format(words);
