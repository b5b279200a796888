import { api } from "../core/api.js";
import { byName, folded } from "../core/text.js";
import { avatar } from "../ui/colours.js";
import { h, keyed, whenChanged } from "../ui/dom.js";
import { loaded } from "../ui/loading.js";
import { button, emptyState, hint, linkButton, named, pageHead, pill } from "../ui/parts.js";
import { uploadRecordings } from "./upload.js";
import { VISIT_EVENTS, whereabouts } from "./whereabouts.js";

const SEARCH_FROM = 7; // people

export function peoplePage({ app, signal }) {
  const { site } = app;
  let people = null;
  const list = h("ul", { class: "people" });
  const note = h("div");
  const search = h("input", {
    type: "search",
    placeholder: "Find by name or group",
    "aria-label": "Find by name or group",
    autocomplete: "off",
    oninput: show,
  });
  const showRows = keyed(list, rowKey, (person) => personRow(person, site));
  const showNote = whenChanged(note, (words) => words && h("div", { class: "card" }, emptyState(...words)));

  function show() {
    if (!people) return;
    const found = people.filter(({ searched }) => searched.includes(folded(search.value)));
    search.hidden = people.length < SEARCH_FROM && !search.value;
    showRows(found);
    if (people.length)
      showNote(!found.length && ["No such name", "Nobody enrolled has those letters in their name or group."]);
    else showNote(["Nobody is enrolled yet", "Until someone is, everyone in view is unknown."]);
  }

  async function load() {
    const [enrolled, { profiles }] = await Promise.all([api.get("v1/people"), api.get("v1/profiles")]);
    const groups = new Map(profiles.map(({ person_id, group }) => [person_id, group]));
    people = enrolled.people.sort(byName).map((person) => {
      const group = groups.get(person.person_id);
      return { ...person, group, searched: folded(`${person.name} ${group ?? ""}`) };
    });
    show();
  }

  // The rows are kept up to date in place, so the frame around them is rendered only once.
  const { element, reload } = loaded(load, () => h("div", { class: "stack" }, search, note, list));
  site.keepFresh(signal, reload, { types: VISIT_EVENTS });
  site.whenLostOrFound(signal, show);

  const buttons = app.isAdmin && [
    button("Upload recordings", () => uploadRecordings(app, null, reload)),
    linkButton("Enrol from the live view", "#/live?enrol=new", "primary"),
  ];
  return h(
    "div",
    {},
    pageHead("People", "Only these people are named. Everyone else stays unknown.", buttons),
    element,
  );
}

const rowKey = ({ person_id, name, group, needs_samples, unnamed_since }) =>
  JSON.stringify([person_id, name, group, needs_samples, unnamed_since]);

function personRow({ person_id, name, group, needs_samples, unnamed_since }, site) {
  const place = whereabouts(site);
  const title = h(
    "div",
    { class: "titled" },
    h("h2", {}, named(name)),
    group && pill(named(group), "plain"),
    needs_samples && pill(unnamed_since ? "No longer named" : "Needs samples", "warn"),
  );
  const link = h(
    "a",
    { class: "card who", href: `#/people/${person_id}` },
    avatar(person_id, name),
    h("div", {}, title, hint(place.element)),
  );
  return { element: h("li", {}, link), update: place.show };
}
