// Makes or edits a rule, and shows what it would have raised in the last week.

import { siteTime } from "../alerts/arming.js";
import { api, path } from "../core/api.js";
import { byName } from "../core/text.js";
import { NO_ALARM } from "../core/words.js";
import { h, setChildren } from "../ui/dom.js";
import { counted, duration, roughMoment } from "../ui/format.js";
import { actionForm, changesTo, field, nameInput, select } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { backLink, button, card, emptyState, hint, named, notice, pageHead } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { conditionFields, deliveryFields, readRule } from "./fields.js";
import { KINDS, newRule } from "./kinds.js";

const MOST_LISTED = 30;

export function rulePage({ app: { isAdmin }, id }) {
  const address = id === "new" ? null : path`v1/rules/${id}`;
  const content = isAdmin
    ? loaded(
        () => load(address),
        (found) => editor(found, address),
      ).element
    : notice("warn", "Only an admin can change rules.");
  return h(
    "div",
    {},
    backLink("All rules", "#/rules"),
    pageHead(address ? "Edit rule" : "New rule", NO_ALARM),
    content,
  );
}

async function load(address) {
  const [{ profiles, groups }, { sensors, zones }, alerting] = await Promise.all(
    ["profiles", "plan", "alerting"].map((part) => api.get(`v1/${part}`)),
  );
  const people = profiles.map(({ person_id, person }) => ({ person_id, name: person })).sort(byName);
  return {
    rule: address ? await api.get(address) : newRule("stranger"),
    alerting,
    choices: {
      person_id: people.map(({ person_id, name }) => [person_id, name]),
      group: groups.map((group) => [group, `Group: ${group}`]),
      zone_id: zones.sort(byName).map(({ zone_id, name }) => [zone_id, `Zone: ${name}`]),
      sensor: sensors.map(({ name, room }) => [name, room === name ? name : `${room} (sensor ${name})`]),
    },
  };
}

function editor({ rule, alerting, choices }, address) {
  const conditions = h("div", { class: "stack tight" });
  const rehearsal = h("div", { role: "status" });
  const kind = select(
    "when",
    Object.entries(KINDS).map(([when, { label }]) => [when, label]),
    rule.when,
  );
  const showConditions = (shown) => setChildren(conditions, conditionFields(shown, choices, siteTime(alerting)));
  const forgetRehearsal = () =>
    setChildren(
      rehearsal,
      emptyState("Not tried yet", "See what this rule would have raised. Nothing is saved or sent."),
    );
  const typed = () => readRule(new FormData(form));

  function checked() {
    if (!typed().days.length) throw new Error("Choose at least one day.");
    return typed();
  }

  const form = actionForm({
    fields: [
      field("Name", nameInput(rule.name), "Each alert is headed with it."),
      field("Raise an alert when", kind),
      conditions,
      h("hr"),
      deliveryFields(rule),
    ],
    submitLabel: "Save",
    cancel: () => location.assign("#/rules"),
    async submit() {
      await (address ? api.patch(address, changesTo(before, checked())) : api.post("v1/rules", checked()));
      location.assign("#/rules");
      toast("Saved");
    },
  });
  showConditions(rule);
  const before = typed();
  kind.addEventListener("change", () => {
    const { person_id, group, zone_id, sensor, days, hours, repeat_s, clip } = typed();
    const fresh = newRule(kind.value);
    showConditions({ ...fresh, person_id, group, zone_id, sensor, days, repeat_s, clip, hours: hours ?? fresh.hours });
  });
  form.addEventListener("input", forgetRehearsal);
  forgetRehearsal();

  const rehearse = async () => api.post("v1/rules/try", { ...checked(), name: typed().name || "Trial", notify: [] });
  const trial = button(
    "Try on the last week",
    () => setChildren(rehearsal, loaded(rehearse, describeRehearsal).element),
    "small",
  );
  return h("div", { class: "with-aside even" }, card("Rule", {}, form), card("Last week", { tools: trial }, rehearsal));
}

function describeRehearsal({ count, alerts, blind_seconds }) {
  const item = ({ time, text }) => h("li", {}, named(text), h("time", { datetime: time }, roughMoment(time)));
  return [
    h(
      "div",
      { class: "padded" },
      h("p", { class: "answer" }, `It would have raised ${count ? counted(count, "alert") : "no alert"}`),
      hint(
        "Had the site been armed throughout.",
        blind_seconds >= 1 && ` For ${duration(blind_seconds)} depthid could not see, so there may have been more.`,
      ),
    ),
    count > 0 &&
      h(
        "ul",
        { class: "activity" },
        alerts.slice(0, MOST_LISTED).map(item),
        count > MOST_LISTED && h("li", {}, hint(`And ${count - MOST_LISTED} earlier.`)),
      ),
  ];
}
