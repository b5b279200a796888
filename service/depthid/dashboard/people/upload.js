// Enrols from recordings on the operator's computer.

import { api } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, numberInput, select } from "../ui/forms.js";
import { reviewEnrolment } from "./review.js";
import { whoseSamples } from "./whose.js";

const ROTATIONS = [["", "No"], ...[90, 180, 270].map((degrees) => [degrees, `${degrees}° clockwise`])];

/** Each label starts with the words by which the service's errors advise it. */
function recordingOptions() {
  const text = (name, placeholder) => h("input", { name, placeholder, autocomplete: "off" });
  return h(
    "details",
    {},
    h("summary", {}, "Options for recordings not made by depthid"),
    h(
      "div",
      { class: "field-grid" },
      field("Fps", numberInput("fps", null, { min: 0 }), "Frames a second"),
      field("Depth scale", numberInput("depth_scale", null, { min: 0 }), "Millimetres for each unit"),
      field("Intrinsics", text("intrinsics", "fx,fy,cx,cy"), "The lens, in pixels"),
      field("Size", text("size", "848x480"), "Of raw frames"),
      field("Sensor height", numberInput("sensor_height", null, { min: 0, max: 10 }), "Metres, if no floor is in view"),
      field("Tilt", numberInput("tilt", null, { min: -90, max: 90 }), "Degrees down from level"),
      field("Rotate", select("rotate", ROTATIONS), "To make the picture upright"),
      field("Roll", numberInput("roll", null, { min: -180, max: 180 }), "Degrees that things lean right"),
      field("Topic", text("topic"), "Which stream of a bag"),
      checkbox("segmented", "Segmented: the background is already removed"),
      checkbox("mirrored", "Mirrored: left and right are swapped"),
    ),
  );
}

export async function uploadRecordings({ site, session: { max_upload_mb } }, personId, onEnrolled) {
  const open = new AbortController();
  const whose = whoseSamples(site, open.signal, { personId });
  const files = h("input", { type: "file", name: "recordings", multiple: true, required: true });
  const hint = `Each of the person alone. Zip a folder of frames first. Up to ${max_upload_mb} MB in all.`;

  await ask("Enrol from recordings", {
    fields: [whose.element, field("Recordings", files, hint), recordingOptions()],
    submitLabel: "Upload and review",
    async submit(values) {
      // A browser shows an upload that the server cuts short only as a network error.
      const sizeMb = [...files.files].reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
      if (sizeMb > max_upload_mb) throw new Error(`This is ${Math.ceil(sizeMb)} MB; the limit is ${max_upload_mb} MB.`);
      const preview = await api.post("v1/people/preview", upload(values, whose.value()));
      // The service keeps nothing of a preview, so the files go twice.
      const save = (owner) => api.post("v1/people", upload(values, owner));
      if (!(await reviewEnrolment(preview, whose.name(), save))) throw new Error("Nothing was saved.");
      onEnrolled();
    },
  });
  open.abort();
}

function upload(values, owner) {
  const body = new FormData();
  const given = [...values].filter(([key, value]) => key !== "name" && value !== "");
  for (const [key, value] of [...Object.entries(owner), ...given]) body.append(key, value);
  return body;
}
