import { api, path } from "../core/api.js";
import { ask, askToRemove } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted, dated } from "../ui/format.js";
import { field, select } from "../ui/forms.js";
import { actions, button, emptyState, hint, pill } from "../ui/parts.js";
import { orToast, toast } from "../ui/toast.js";
import { otherPeople } from "./correction.js";

export function sampleList(samples, isAdmin, onChanged) {
  if (!samples.length)
    return emptyState("No samples", "A sample is a few seconds of the person’s shape, in depth only.");
  return h(
    "ul",
    { class: "samples" },
    samples.map((sample) => sampleItem(sample, isAdmin, onChanged)),
  );
}

function sampleItem({ sample_id, person_id, recorded_at, sensor, frames, learnt, unlike }, isAdmin, onChanged) {
  const address = path`v1/samples/${sample_id}`;

  const remove = () =>
    askToRemove("Remove this sample?", "It no longer counts towards naming this person. This cannot be undone.", () =>
      api.delete(address).then(onChanged),
    );

  const move = orToast(async () => {
    const choices = await otherPeople(person_id);
    if (!choices.length) return toast("Nobody else is enrolled.");
    ask("Move this sample", {
      fields: field("Whom does it show?", select("person_id", choices)),
      submitLabel: "Move",
      submit: (values) => api.patch(address, { person_id: values.get("person_id") }).then(onChanged),
    });
  });

  const origin = `${counted(frames, "view")} from ${sensor ?? "a recording"}${learnt ? ", added by depthid itself" : ""}`;
  const marks = [learnt && pill("Learnt", "plain"), unlike && pill("Unlike the others", "warn")];
  return h(
    "li",
    {},
    isAdmin && h("img", { src: `${address}/picture`, alt: "Six of the sample’s views", loading: "lazy" }),
    h(
      "div",
      { class: "spread" },
      h("div", {}, h("div", { class: "titled" }, h("h3", {}, dated(recorded_at)), marks), hint(origin)),
      isAdmin && actions(button("Move", move, "small quiet"), button("Remove", remove, "small quiet risky")),
    ),
  );
}
