// Days and weeks in the browser's time zone. A day is written 2026-03-29, and need not have 24 hours.

const twoDigits = (number) => `${number}`.padStart(2, "0");

export const dayOf = (date) =>
  `${`${date.getFullYear()}`.padStart(4, "0")}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;

export const today = () => dayOf(new Date());

export const startOf = (day) => new Date(`${day}T00:00`);

/** From an address, which anyone may have typed. */
export const dayOrToday = (text) => (dayOf(startOf(text)) === text ? text : today());

export function addDays(day, count) {
  const noon = new Date(`${day}T12:00`);
  noon.setDate(noon.getDate() + count);
  return dayOf(noon);
}

export const mondayOf = (day) => addDays(day, -((startOf(day).getDay() + 6) % 7));

export const daysFrom = (day, count) => Array.from({ length: count }, (_, index) => addDays(day, index));

/** As the API takes it. */
export const windowOf = (day, days = 1) => ({
  since: startOf(day).toISOString(),
  until: startOf(addDays(day, days)).toISOString(),
});

export const viewerZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
