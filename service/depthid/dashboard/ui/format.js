// Times are shown in the browser's zone and language.

import { h } from "./dom.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const DAY_AND_MINUTE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const clock = (time) => CLOCK.format(new Date(time));

/** The time alone if it is today's. */
export function moment(time) {
  const day = DAY.format(new Date(time));
  return day === DAY.format(new Date()) ? clock(time) : `${day}, ${clock(time)}`;
}

export const dated = (time) => DAY_AND_MINUTE.format(new Date(time));

export const timeElement = (time) => h("time", { datetime: time, title: time }, moment(time));

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
