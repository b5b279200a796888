import { api, path, withQuery } from "../core/api.js";
import { sentence } from "../core/text.js";
import { avatar } from "../ui/colours.js";
import { ask, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { dated } from "../ui/format.js";
import { field, nameInput } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/loading.js";
import { actions, button, card, downloadButton, linkButton, named, notice, pageHead } from "../ui/parts.js";
import { sampleList } from "./samples.js";
import { uploadRecordings } from "./upload.js";
import { VISIT_EVENTS, whereabouts } from "./whereabouts.js";

export function personPage({ app: { site, session, isAdmin }, id, signal }) {
  const address = path`v1/people/${id}`;
  const place = whereabouts(site);
  let person = null;

  async function load() {
    const [found, { samples }] = await Promise.all([api.get(address), api.get(`${address}/samples`)]);
    place.show((person = found));
    const { name, created_at, needs_samples } = person;
    return { name, created_at, needs_samples, samples };
  }

  function render({ name, created_at, needs_samples, samples }) {
    const buttons = [
      linkButton("History", withQuery("#/history", { person_id: id })),
      isAdmin && button("Rename", () => rename(address, name, reload)),
    ];
    const tools = isAdmin && [
      button("Upload recordings", () => uploadRecordings(session, name, reload), "small"),
      linkButton("Add from the live view", withQuery("#/live", { enrol: id }), "small"),
    ];
    const advice = samples.length ? "Their matches have been getting weaker." : "Without one they cannot be named.";
    return [
      pageHead([avatar(id, name), named(name)], [place.element, ` · Enrolled ${dated(created_at)}`], buttons),
      h(
        "div",
        { class: "stack" },
        needs_samples && notice("warn", `Add a new sample. ${advice}`),
        card("Samples", { tools }, sampleList(samples, isAdmin, reload)),
        isAdmin && dataCard(address, name),
      ),
    ];
  }

  const { element, reload } = loaded(load, render);
  site.on(VISIT_EVENTS, signal, reload);
  site.watch(signal, () => person && place.show(person));
  return h("div", {}, h("a", { class: "back", href: "#/people" }, icon("left"), "All people"), element);
}

function rename(address, name, onRenamed) {
  ask("Rename", {
    fields: field("Name", nameInput(name), "The history shows the new name too."),
    submitLabel: "Save",
    submit: (values) => api.patch(address, { name: values.get("name") }).then(onRenamed),
  });
}

function dataCard(address, name) {
  const text = "Export gives all that depthid keeps of this person. Erasing removes it for good. Both are audited.";
  const buttons = actions(
    downloadButton("Export", `${address}/export`),
    button("Erase", () => erase(address, name), "risky"),
  );
  return card("Their data", {}, h("div", { class: "padded spread" }, h("p", {}, text), buttons));
}

function erase(address, name) {
  ask(`Erase ${name}?`, {
    fields: [
      h("p", {}, "Their name, samples and history are erased, and they become unknown. This cannot be undone."),
      notice("warn", "Backups and exports made earlier still hold their data."),
    ],
    submitLabel: "Erase for good",
    look: "danger",
    async submit() {
      const { warnings } = await api.delete(address);
      location.replace("#/people");
      tell(
        "Erased",
        h("p", {}, "depthid holds nothing of them now."),
        warnings.map((text) => notice("warn", sentence(text))),
      );
    },
  });
}
