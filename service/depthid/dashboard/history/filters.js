// The filter forms of the history. Their values are kept in the page's address as they were typed.

import { api, path } from "../core/api.js";
import { addDays, startOf, today } from "../core/days.js";
import { remember } from "../core/router.js";
import { byName, byText } from "../core/text.js";
import { h, setChildren } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { field, fieldGroup, selectKeeping } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { notice } from "../ui/parts.js";

/** A place is "zone:ID" or "room:SENSOR". A room may be called after its occupant, and no name goes in an address. */
export async function loadChoices() {
  const lists = ["people", "sensors", "zones?removed=true"].map((list) => api.get(`v1/${list}`));
  const [{ people }, { sensors }, { zones }] = await Promise.all(lists);
  const rooms = [...Map.groupBy(sensors.sort(byName), ({ room }) => room)].sort(([a], [b]) => byText(a, b));
  const zoneChoices = zones
    .sort(byName)
    .map(({ zone_id, name, removed }) => [zone_id, removed ? `${name} (removed)` : name]);
  return {
    people: people.sort(byName).map(({ person_id, name }) => [person_id, name]),
    sensors: sensors.map(({ name }) => [name, name]),
    zones: zoneChoices,
    places: [
      ...rooms.map(([room, [{ name }]]) => [`room:${name}`, room]),
      ...zoneChoices.map(([id, name]) => [`zone:${id}`, `Zone: ${name}`]),
    ],
  };
}

export async function placeQuery(place = "") {
  const [kind, id] = place.split(":");
  if (kind === "zone") return { zone_id: id };
  return kind === "room" ? { room: (await api.get(path`v1/sensors/${id}`)).room } : {};
}

/**
 * A form above its results. `fieldsOf(choices)` gives [label, name, options] for each list before From and Until.
 * `search(values, window)` gives a `pagedTable`.
 */
export function filteredResults({ app: { site }, query, signal }, fieldsOf, search) {
  const results = h("div", { class: "card" });
  let table = null;

  function run(form) {
    const { since_time, until_time, ...values } = Object.fromEntries(new FormData(form));
    query = { ...values, since: typedTime(values.since, since_time), until: typedTime(values.until, until_time) };
    remember(query);
    const window = { since: instant(query.since, 0), until: instant(query.until, 1) };
    const isBackwards = window.since && window.until && window.since >= window.until;
    table = isBackwards ? null : search(values, window);
    setChildren(results, table?.element ?? notice("warn", "“Until” must be later than “From”."));
  }

  const content = loaded(loadChoices, (choices) => {
    const form = h(
      "form",
      {
        class: "filters",
        "aria-label": "Filters",
        onchange: () => run(form),
        onsubmit: (event) => event.preventDefault(),
      },
      fieldsOf(choices).map(([label, name, options]) => field(label, selectKeeping(name, options, query[name]))),
      timeField("From", "since", query.since),
      timeField("Until", "until", query.until),
    );
    run(form);
    return h("div", { class: "stack" }, form, results);
  });
  site.on([], signal, () => content.reload().then(() => table?.reload())); // after an erasure, the name must go from here too
  return { element: content.element, refresh: () => table?.refresh() };
}

/** Staff may not export. */
export const exportButton = ({ session }, addressOf) =>
  session.role !== "staff" && downloadButton("Export CSV", addressOf);

/** Two inputs, since a browser says nothing of a combined one until both parts are filled in. */
function timeField(label, name, typed = "") {
  const [day, time] = typed.split("T");
  return fieldGroup(
    label,
    "day-and-time",
    h("input", { name, type: "date", value: day, max: "9999-12-30", "aria-label": `${label} date` }),
    h("input", { name: `${name}_time`, type: "time", value: time, "aria-label": `${label} time` }),
  );
}

const typedTime = (day, time) => (time ? `${day || today()}T${time}` : day);

/** A date alone is the start of that day for From, and its end for Until. */
function instant(typed, daysLater) {
  return typed && (typed.includes("T") ? new Date(typed) : startOf(addDays(typed, daysLater))).toISOString();
}
