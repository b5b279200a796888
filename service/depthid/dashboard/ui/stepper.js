import { addDays, dayOrToday, today } from "../core/days.js";
import { h } from "./dom.js";
import { iconButton } from "./parts.js";

/** Chooses a day up to today, and steps by a `unit` of day or week. Calls `onChange(day)` at each change. */
export function dayStepper(day, unit, onChange) {
  const days = { day: 1, week: 7 }[unit];
  const input = h("input", { type: "date", "aria-label": "Day", value: day, max: today(), onchange: typed });
  const next = iconButton("next", `Next ${unit}`, () => step(days));
  next.disabled = day >= today();

  function typed() {
    if (input.value) choose(dayOrToday(input.value));
  }

  function step(count) {
    input.value = [addDays(day, count), today()].sort()[0];
    choose(input.value);
  }

  function choose(chosen) {
    day = chosen;
    next.disabled = day >= today();
    onChange(day);
  }

  return h(
    "div",
    { class: "stepper" },
    iconButton("previous", `Previous ${unit}`, () => step(-days)),
    input,
    next,
  );
}
