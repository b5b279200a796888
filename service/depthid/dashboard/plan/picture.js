// The picture under the plan, and its scale.

import { api, withQuery } from "../core/api.js";
import { ask, askToRemove } from "../ui/dialog.js";
import { h, whenChanged } from "../ui/dom.js";
import { field, numberInput } from "../ui/forms.js";
import { actions, button, card, hint } from "../ui/parts.js";

const ADDRESS = "v1/plan/picture";
const MOST_MB = 10;

const widthField = (widthM) =>
  field(
    "Width in metres",
    numberInput("width_m", widthM, { min: 1, required: true }),
    "From the picture’s left edge to its right, margins included.",
  );

export function pictureCard({ site, isAdmin }, signal) {
  const content = h("div", { class: "padded stack tight" });

  function upload() {
    const input = h("input", { type: "file", name: "file", accept: "image/png,image/jpeg", required: true });
    ask("Upload a floor plan", {
      fields: [
        field("Picture", input, `A PNG or JPEG, drawn to scale. Up to ${MOST_MB} MB.`),
        widthField(site.picture?.width_m),
      ],
      submitLabel: "Upload",
      async submit(values) {
        // A browser shows an upload that the server cuts short only as a network error.
        if (input.files[0].size > MOST_MB * 2 ** 20) throw new Error(`This picture has more than ${MOST_MB} MB.`);
        await api.put(withQuery(ADDRESS, { width_m: values.get("width_m") }), input.files[0]).then(site.refresh);
      },
    });
  }

  const rescale = () =>
    ask("Scale the floor plan", {
      fields: [
        widthField(site.picture.width_m),
        hint("Sensors and zones stay where they are, so check them afterwards."),
      ],
      submitLabel: "Save",
      submit: (values) => api.patch(ADDRESS, { width_m: Number(values.get("width_m")) }).then(site.refresh),
    });
  const remove = () =>
    askToRemove("Remove the picture?", "Sensors and zones stay where they are.", () =>
      api.delete(ADDRESS).then(site.refresh),
    );

  const show = whenChanged(content, (widthM) => [
    hint(
      widthM
        ? `${widthM} m wide.`
        : "None. A drawing of the building makes the plan easier to read, but is not needed.",
    ),
    isAdmin &&
      actions(
        button(widthM ? "Replace" : "Upload a floor plan", upload, "small"),
        widthM && [
          button("Scale", rescale, "small quiet"),
          button("Remove", remove, "small quiet risky", "Remove the picture"),
        ],
      ),
  ]);
  site.watch(signal, () => show(site.picture?.width_m ?? null));
  return card("Picture", {}, content);
}
