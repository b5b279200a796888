// A rule as a form's fields, and back.

import { h } from "../ui/dom.js";
import { checkbox, field, fieldGroup, numberInput, select, selectKeeping } from "../ui/forms.js";
import { hint } from "../ui/parts.js";
import { DAYS, KINDS } from "./kinds.js";

const UNITS = [
  [1, "seconds"],
  [60, "minutes"],
  [3600, "hours"],
];
const WHO = ["person_id", "group"];
const WHERE = ["zone_id", "sensor"];

/** One list stands for several of the rule's fields, of which at most one is set. Its values are "field:value". */
function oneOf(label, name, keys, rule, nothing, choices) {
  const chosen = keys.filter((key) => rule[key]).map((key) => `${key}:${rule[key]}`)[0];
  const offered = keys.flatMap((key) => choices[key].map(([value, text]) => [`${key}:${value}`, text]));
  return field(label, selectKeeping(name, [["", nothing], ...offered], chosen, rule.group ?? "(removed)"));
}

function readOneOf(keys, chosen) {
  const valueOf = (key) => (chosen?.startsWith(`${key}:`) ? chosen.slice(key.length + 1) : null);
  return Object.fromEntries(keys.map((key) => [key, key === "zone_id" ? Number(valueOf(key)) || null : valueOf(key)]));
}

function durationField(label, name, seconds) {
  const [unit] = UNITS.findLast(([size]) => seconds >= size && seconds % size === 0) ?? UNITS[0];
  const units = select(`${name}_unit`, UNITS, unit);
  units.ariaLabel = `${label}: unit`;
  return fieldGroup(
    label,
    "amount",
    numberInput(name, seconds / unit, { min: 0, required: true, "aria-label": label }),
    units,
  );
}

/** Those that depend on the kind of rule. `choices` has [value, label] pairs for each of `WHO` and `WHERE`. */
export function conditionFields(rule, choices, siteTime) {
  const kind = KINDS[rule.when];
  const time = (label, name, value) =>
    field(
      label,
      h("input", {
        type: "time",
        name,
        value: value?.replace("24:", "00:").padStart(5, "0"),
        required: Boolean(kind.hours),
      }),
    );
  const anywhere = { sensor_down: "Any sensor", enters: "The site", leaves: "The site" }[rule.when] ?? "Anywhere";
  const hoursHelp = kind.hours ? "" : "Leave both empty for all day. A night counts as the day on which it starts. ";
  return [
    h(
      "div",
      { class: "field-grid" },
      kind.who && oneOf("Who", "who", WHO, rule, "Anyone", choices),
      oneOf("Where", "where", kind.places, rule, anywhere, choices),
      "more_than" in kind &&
        field("More people than", numberInput("more_than", rule.more_than, { min: 0, step: 1, required: true })),
      "for_s" in kind && durationField("For at least", "for_s", rule.for_s),
    ),
    fieldGroup(
      "On",
      "checks days",
      Object.entries(DAYS).map(([value, label]) =>
        checkbox("days", label, { value, checked: rule.days.includes(value) }),
      ),
    ),
    h(
      "div",
      { class: "field-grid" },
      time(kind.hours ? "Not seen since" : "From", "start", rule.hours?.start),
      time(kind.hours ? "By" : "Until", "end", rule.hours?.end),
    ),
    hint(`${hoursHelp}These are the site’s times. ${siteTime}`),
    h("hr"),
    checkbox("always", "Also while the site is disarmed", { checked: rule.always }),
    !kind.isUnseen && checkbox("clip", "Keep ten seconds of silhouettes with each alert", { checked: rule.clip }),
    h(
      "div",
      { class: "field-grid" },
      durationField("Then stay quiet for", "quiet_s", rule.quiet_s),
      durationField("Remind every", "repeat_s", rule.repeat_s),
    ),
    hint(
      "While quiet, it raises no other alert about the same person or sensor. Reminders go on until someone acknowledges; 0 sends none.",
    ),
  ];
}

export function deliveryFields({ notify }) {
  const addresses = h("textarea", {
    name: "addresses",
    rows: 2,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "ntfys://ntfy.example.org/night-desk",
  });
  return [
    notify.length > 0 &&
      fieldGroup(
        "Keep telling",
        "checks",
        notify.map(({ id, service }) => checkbox("kept", service, { value: id, checked: true })),
      ),
    field(
      notify.length ? "Also tell" : "Tell",
      addresses,
      "Apprise addresses, one a line, for phones, e-mail, chat or a webhook. They are secrets, and are never shown again.",
    ),
  ];
}

/** As the API takes it. What the kind does not take is null. */
export function readRule(values) {
  const seconds = (name) => (values.has(name) ? values.get(name) * values.get(`${name}_unit`) : null);
  const [start, end] = [values.get("start"), values.get("end")];
  return {
    name: values.get("name"),
    when: values.get("when"),
    ...readOneOf(WHO, values.get("who")),
    ...readOneOf(WHERE, values.get("where")),
    for_s: seconds("for_s"),
    more_than: values.has("more_than") ? Number(values.get("more_than")) : null,
    days: values.getAll("days"),
    hours: start || end ? { start: start || "00:00", end: end || "00:00" } : null,
    always: values.has("always"),
    quiet_s: seconds("quiet_s"),
    repeat_s: seconds("repeat_s"),
    clip: values.has("clip"),
    notify: [
      ...values.getAll("kept").map(Number),
      ...values
        .get("addresses")
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    ],
  };
}
