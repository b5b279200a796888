// Enrols from recordings on the operator's computer.

import { api } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field } from "../ui/forms.js";
import { enrolmentName } from "./name-field.js";
import { reportEnrolment } from "./outcome.js";

export function uploadRecordings({ max_upload_mb }, name, onEnrolled) {
  const files = h("input", { type: "file", name: "recordings", multiple: true, required: true });
  const number = (key) => h("input", { type: "number", name: key, min: 0, step: "any" });
  const options = h(
    "details",
    {},
    h("summary", {}, "Options for recordings not made by depthid"),
    h(
      "div",
      { class: "stack" },
      field("Frames a second", number("fps")),
      field("Millimetres per depth unit", number("depth_scale")),
      field("Intrinsics", h("input", { name: "intrinsics", placeholder: "fx,fy,cx,cy" })),
      checkbox("segmented", "The background is already removed"),
      checkbox("mirrored", "The picture is mirrored"),
    ),
  );
  const hint = `Each of the person alone. Zip a folder of frames first. Up to ${max_upload_mb} MB in all.`;

  ask("Enrol from recordings", {
    fields: [enrolmentName(name), field("Recordings", files, hint), options],
    submitLabel: "Upload and enrol",
    async submit(values) {
      // A browser shows an upload that the server cuts short only as a network error.
      const sizeMb = [...files.files].reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
      if (sizeMb > max_upload_mb) throw new Error(`This is ${Math.ceil(sizeMb)} MB; the limit is ${max_upload_mb} MB.`);
      for (const [key, value] of [...values]) if (value === "") values.delete(key);
      reportEnrolment(await api.post("v1/people", values));
      onEnrolled();
    },
  });
}
