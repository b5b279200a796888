import { api } from "../core/api.js";
import { avatar } from "../ui/colours.js";
import { h, keyed, whenChanged } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { loaded } from "../ui/loading.js";
import { button, emptyState, linkButton, named, pageHead, pill } from "../ui/parts.js";
import { uploadRecordings } from "./upload.js";
import { VISIT_EVENTS, whereabouts } from "./whereabouts.js";

const SEARCH_FROM = 9; // people

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function peoplePage({ app: { site, session, isAdmin }, signal }) {
  let people = null;
  const list = h("ul", { class: "people" });
  const note = h("div");
  const search = h("input", {
    type: "search",
    placeholder: "Find by name",
    "aria-label": "Find by name",
    oninput: show,
  });
  const showRows = keyed(list, rowKey, (person) => personRow(person, site));
  const showNote = whenChanged(note, (words) => words && h("div", { class: "card" }, emptyState(...words)));

  function show() {
    if (!people) return;
    const found = people.filter(({ name }) => plain(name).includes(plain(search.value.trim())));
    search.hidden = people.length < SEARCH_FROM && !search.value;
    showRows(found);
    if (people.length) showNote(!found.length && ["No such name", "Nobody enrolled has those letters in their name."]);
    else showNote(["Nobody is enrolled yet", "Until someone is, everyone in view is unknown."]);
  }

  // The rows are kept up to date in place, so the frame around them is rendered only once.
  const { element, reload } = loaded(
    async () => {
      ({ people } = await api.get("v1/people"));
      show();
    },
    () => h("div", { class: "stack" }, search, note, list),
  );
  site.on(VISIT_EVENTS, signal, reload);
  site.watch(signal, show);

  const buttons = isAdmin && [
    button("Upload recordings", () => uploadRecordings(session, "", reload)),
    linkButton("Enrol from the live view", "#/live?enrol=new", "primary"),
  ];
  return h(
    "div",
    {},
    pageHead("People", "Only these people are named. Everyone else stays unknown.", buttons),
    element,
  );
}

const rowKey = ({ person_id, name, samples, needs_samples }) => [person_id, name, samples, needs_samples].join();

function personRow({ person_id, name, samples, needs_samples }, site) {
  const place = whereabouts(site);
  const link = h(
    "a",
    { class: "card who", href: `#/people/${person_id}` },
    avatar(person_id, name),
    h("div", {}, h("h2", {}, named(name)), h("p", { class: "hint" }, place.element)),
    needs_samples ? pill("Needs samples", "warn") : h("span", { class: "hint" }, counted(samples, "sample")),
  );
  return { element: h("li", {}, link), update: place.show };
}
