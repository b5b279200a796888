// Shows who was picked, and asks before their samples are saved. One sample of someone else would spoil a name.

import { sentence } from "../core/text.js";
import { ask, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { checkbox } from "../ui/forms.js";
import { hint, named, notice } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

const advice = ({ code, message }) => notice(code === "unlike" ? "bad" : "warn", sentence(message));

/** `save(owner, leftOut)` takes {person_id} or {name}, and the places of samples to drop. Resolves to whether it saved. */
export function reviewEnrolment({ person_id, samples, warnings }, name, save, { canLeaveOut = false } = {}) {
  const unlike = warnings.filter(({ code }) => code === "unlike");
  const canChoose = canLeaveOut && samples.length > 1;
  const item = ({ picture, frames, source }, place) => {
    const isUnlike = unlike.some(({ sample }) => sample === place);
    const origin = [`${counted(frames, "view")} from `, named(source ?? "a recording")];
    return h(
      "li",
      { class: isUnlike && "unlike" },
      h("img", { src: picture, alt: `Views of who was picked, sample ${place + 1}` }),
      canChoose ? checkbox("keep", ["Keep ", origin], { value: place, checked: !isUnlike }) : hint(origin),
    );
  };
  const outcome = person_id
    ? ["These are added to the samples of ", named(name), "."]
    : [named(name), " is enrolled as a new person."];

  return ask(`Is this ${name}?`, {
    fields: [h("ul", { class: "picked-samples" }, samples.map(item)), h("p", {}, outcome), warnings.map(advice)],
    submitLabel: unlike.length && !canChoose ? "Save anyway" : "Save",
    look: unlike.length && !canChoose ? "danger" : "primary",
    cancelLabel: "Back",
    async submit(values) {
      const leftOut = canChoose
        ? [...samples.keys()].filter((place) => !values.getAll("keep").includes(`${place}`))
        : [];
      if (leftOut.length === samples.length) throw new Error("Keep at least one sample.");
      report(await save(person_id ? { person_id } : { name }, leftOut), warnings);
    },
  });
}

/** A kind of warning that the review did not give needs reading, so it gets a dialog. */
function report({ person, created, sample_ids, warnings }, alreadyRead) {
  let title = created ? `${person} is enrolled` : `${counted(sample_ids.length, "sample")} added to ${person}`;
  if (!sample_ids.length) title = `${person} already has these samples`;
  const unread = warnings.filter(({ code }) => !alreadyRead.some((read) => read.code === code));
  if (unread.length) tell(title, h("p", {}, "The samples are kept, but recognition may be poor:"), unread.map(advice));
  else toast(title);
}
