import { api, path, withQuery } from "../core/api.js";
import { sentence } from "../core/text.js";
import { avatar } from "../ui/colours.js";
import { ask, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { dated } from "../ui/format.js";
import { field, nameInput } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { actions, backLink, button, card, linkButton, named, notice, pageHead } from "../ui/parts.js";
import { dayCard } from "./day.js";
import { profileCard } from "./profile.js";
import { sampleList } from "./samples.js";
import { uploadRecordings } from "./upload.js";
import { VISIT_EVENTS, whereabouts } from "./whereabouts.js";

export function personPage(route) {
  const { app, id, signal } = route;
  const { site, isAdmin } = app;
  const address = path`v1/people/${id}`;
  const place = whereabouts(site);
  const day = dayCard(route);
  let person = null;

  async function load() {
    const [found, { samples }, profile] = await Promise.all(
      ["", "/samples", "/profile"].map((part) => api.get(address + part)),
    );
    place.show((person = found));
    const { name, created_at, needs_samples, unnamed_since } = person;
    return { name, created_at, needs_samples, unnamed_since, samples, profile };
  }

  function render({ name, created_at, needs_samples, unnamed_since, samples, profile }) {
    const buttons = [
      linkButton("Week’s report", `#/report/${id}`),
      linkButton("History", withQuery("#/history", { person_id: id })),
      isAdmin && button("Rename", () => rename(address, name, reload)),
    ];
    const tools = isAdmin && [
      button("Upload recordings", () => uploadRecordings(app, id, reload), "small"),
      linkButton("Add from the live view", withQuery("#/live", { enrol: id }), "small"),
    ];
    return [
      pageHead([avatar(id, name), named(name)], place.element, buttons),
      h(
        "div",
        { class: "stack" },
        needs_samples && notice("warn", sampleAdvice(samples, unnamed_since)),
        day,
        h(
          "div",
          { class: "with-aside" },
          card("Samples", { tools }, sampleList(samples, isAdmin, reload)),
          h(
            "div",
            { class: "stack" },
            profileCard(profile, created_at, app, reload),
            isAdmin && dataCard(address, name),
          ),
        ),
      ),
    ];
  }

  const { element, reload } = loaded(load, render);
  site.keepFresh(signal, reload, { types: VISIT_EVENTS });
  site.whenLostOrFound(signal, () => person && place.show(person));
  return h("div", {}, backLink("All people", "#/people"), element);
}

function sampleAdvice(samples, unnamedSince) {
  if (!samples.length) return "Add a new sample. Without one they cannot be named.";
  if (!unnamedSince) return "Add a new sample. Their matches have been getting weaker.";
  return `They have not been named since ${dated(unnamedSince)}, while others went unnamed. Unless they are away, add a new sample.`;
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
    downloadButton("Export", () => `${address}/export`),
    button("Erase", () => erase(address, name), "risky"),
  );
  return card("Their data", {}, h("div", { class: "padded stack tight" }, h("p", { class: "hint" }, text), buttons));
}

function erase(address, name) {
  ask(`Erase ${name}?`, {
    fields: [
      h("p", {}, "Their name, samples and history are erased, and they become unknown. This cannot be undone."),
      notice("warn", "Backups that were downloaded or copied, and exports, still hold their data."),
    ],
    submitLabel: "Erase for good",
    look: "danger",
    async submit() {
      const { warnings } = await api.delete(address);
      location.replace("#/people");
      tell(
        "Erased",
        h("p", {}, "Their name, samples and history are gone."),
        warnings.map((text) => notice("warn", sentence(text))),
      );
    },
  });
}
