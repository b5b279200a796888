import { dayOf } from "../core/days.js";
import { correctName } from "../people/correction.js";
import { h } from "../ui/dom.js";
import { duration, roughMoment } from "../ui/format.js";
import { button, hint, joined, named, personLink, pill, row } from "../ui/parts.js";

export const VISIT_HEADINGS = ["When", "Who", "For", "Where", ""];

const NAMELESS = { unknown: ["warn", "Unknown person"], pending: ["", "Undecided"] };

export const placeTimes = ({ rooms, zones }) =>
  joined([...rooms, ...zones].map(({ room, zone, seconds }) => [named(room ?? zone), `\u00a0${duration(seconds)}`]));

/** Times on `day`, which is today unless given, go without a date. */
export function visitRow(visit, { isStaff }, day) {
  const { began, ended, seconds, blind_seconds, person, person_id, state, corrected } = visit;
  const [tone, who] = person ? ["good", personLink(person_id, person)] : (NAMELESS[state] ?? NAMELESS.pending);
  const until = ended ? roughMoment(ended, dayOf(new Date(began))) : "now";
  return row(
    h("time", { datetime: began }, `${roughMoment(began, day)} to ${until}`),
    h("span", { class: `event ${tone}` }, h("span", {}, who), corrected && pill("Corrected", "plain")),
    [h("b", {}, duration(seconds)), blind_seconds >= 1 && hint(`${duration(blind_seconds)} of it could not be seen`)],
    placeTimes(visit),
    isStaff && button(person ? "Wrong name?" : "Name them", () => correctName(visit), "small quiet"),
  );
}
