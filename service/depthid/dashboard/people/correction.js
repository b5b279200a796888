// "This is someone else", for a track that is in view or in the history.

import { api } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { field, select } from "../ui/forms.js";
import { orToast, toast } from "../ui/toast.js";

/** [id, name] of everyone enrolled but one. */
export async function otherPeople(personId) {
  const { people } = await api.get("v1/people");
  return people.filter(({ person_id }) => person_id !== personId).map(({ person_id, name }) => [person_id, name]);
}

export const correctName = orToast(async ({ sensor, track, person, person_id }, onCorrected = () => {}) => {
  const choices = [...(person ? [["", "Someone who is not enrolled"]] : []), ...(await otherPeople(person_id))];
  if (!choices.length) return toast("Nobody is enrolled yet.");
  const hint = "This corrects one sighting and goes into the audit trail. Nobody’s samples change.";
  ask(person ? `This is not ${person}` : "Name this person", {
    fields: field("Who is it?", select("person_id", choices), hint),
    submitLabel: "Correct",
    submit: async (values) => {
      await api.post("v1/corrections", { sensor, track, person_id: values.get("person_id") || null });
      toast("Corrected");
      onCorrected();
    },
  });
});
