// A person's group, note and date of consent.

import { api, path } from "../core/api.js";
import { dayOf, today } from "../core/days.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { plainDate } from "../ui/format.js";
import { changesTo, field } from "../ui/forms.js";
import { button, card, facts, named } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";

export function profileCard(profile, enrolledAt, { isAdmin }, onChanged) {
  const { group, note, consent_date } = profile;
  return card(
    "About",
    { tools: isAdmin && button("Edit", () => edit(profile, onChanged), "small quiet", "Edit group, note and consent") },
    facts([
      ["Group", group ? named(group) : "None"],
      ["Consent given", consent_date ? plainDate(consent_date) : "Not recorded"],
      ["Enrolled", plainDate(dayOf(new Date(enrolledAt)))],
    ]),
    note && h("p", { class: "note", dir: "auto" }, note),
  );
}

const edit = orToast(async ({ person_id, group, note, consent_date }, onChanged) => {
  const { groups } = await api.get("v1/profiles");
  const before = { group: group ?? "", consent_date: consent_date ?? "", note: note ?? "" };
  const groupInput = h("input", { name: "group", value: group, list: "groups", autocomplete: "off", dir: "auto" });
  ask("About this person", {
    fields: [
      field("Group", groupInput, "Such as residents or staff. A rule can be about a whole group."),
      h(
        "datalist",
        { id: "groups" },
        groups.map((value) => h("option", { value })),
      ),
      field("Consent given on", h("input", { name: "consent_date", type: "date", value: consent_date, max: today() })),
      field("Note", h("textarea", { name: "note", rows: 4, dir: "auto" }, note), "Staff and admins can read it."),
    ],
    submitLabel: "Save",
    submit: (values) =>
      api.patch(path`v1/people/${person_id}/profile`, changesTo(before, Object.fromEntries(values))).then(onChanged),
  });
});
