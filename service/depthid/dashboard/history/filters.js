// The history's filter form. Its values are kept in the page's address as they were typed.

import { api } from "../core/api.js";
import { h } from "../ui/dom.js";
import { field, select } from "../ui/forms.js";
import { KINDS } from "./events.js";

export async function loadChoices() {
  const lists = ["people", "sensors", "zones"].map((list) => api.get(`v1/${list}`));
  const [{ people }, { sensors }, { zones }] = await Promise.all(lists);
  return {
    person_id: people.map(({ person_id, name }) => [person_id, name]),
    sensor: sensors.map(({ name }) => [name, name]),
    zone_id: zones.map(({ zone_id, name }) => [zone_id, name]),
  };
}

/** Calls `onChange(values)` now and at each change. */
export function filterForm(choices, query, onChange) {
  const choice = (name, any) => {
    const options = [["", any], ...choices[name]];
    // A bookmark of someone since erased must not quietly show everyone.
    const isGone = query[name] && !options.some(([value]) => `${value}` === query[name]);
    return select(name, isGone ? [...options, [query[name], "(removed)"]] : options, query[name]);
  };
  const time = (name) => h("input", { name, type: "datetime-local", value: query[name], max: "9999-12-31T23:59" });
  const report = () => onChange(Object.fromEntries(new FormData(form)));
  const form = h(
    "form",
    { class: "filters", "aria-label": "Filters", onchange: report, onsubmit: (event) => event.preventDefault() },
    field(
      "Show",
      select(
        "show",
        Object.entries(KINDS).map(([key, { label }]) => [key, label]),
        query.show,
      ),
    ),
    field("Person", choice("person_id", "Anyone")),
    field("Sensor", choice("sensor", "Any sensor")),
    field("Zone", choice("zone_id", "Any zone")),
    field("From", time("since")),
    field("Until", time("until")),
  );
  report();
  return form;
}

/** The form's values as the API takes them. */
export function searchOf({ show, since, until, ...rest }) {
  const utc = (local) => local && new Date(local).toISOString();
  return { ...rest, type: KINDS[show].types, since: utc(since), until: utc(until) };
}
