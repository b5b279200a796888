// "This is someone else", for a visit or a track, be it live or in the history.

import { api } from "../core/api.js";
import { byName } from "../core/text.js";
import { ask } from "../ui/dialog.js";
import { field, select } from "../ui/forms.js";
import { orToast, toast } from "../ui/toast.js";

/** [id, name] of everyone enrolled but one. */
export async function otherPeople(personId) {
  const { people } = await api.get("v1/people");
  return people
    .sort(byName)
    .filter(({ person_id }) => person_id !== personId)
    .map(({ person_id, name }) => [person_id, name]);
}

export const correctName = orToast(async ({ visit_id, sensor, track, person, person_id }) => {
  const choices = [...(person ? [["", "Someone who is not enrolled"]] : []), ...(await otherPeople(person_id))];
  if (!choices.length) return toast("Nobody is enrolled yet.");
  const hint = `This corrects one ${visit_id ? "visit" : "sighting"} and goes into the audit trail. Nobody’s samples change.`;
  ask(person ? `This is not ${person}` : "Name this person", {
    fields: field("Who is it?", select("person_id", choices), hint),
    submitLabel: "Correct",
    submit: async (values) => {
      const target = visit_id ? { visit_id } : { sensor, track };
      await api.post("v1/corrections", { ...target, person_id: values.get("person_id") || null });
      toast("Corrected");
    },
  });
});
