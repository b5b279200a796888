// The people whom one sensor follows. It offers by keyboard what a click on the picture does.

import { certainty, POSTURES } from "../core/words.js";
import { correctName } from "../people/correction.js";
import { h, keyed, setText, whenChanged } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { actions, button, emptyState, notice } from "../ui/parts.js";
import { FLAWS } from "./flaws.js";
import { attentionGauge, matchGauge } from "./gauges.js";

export function inViewList(app, enrolment) {
  const note = h("div");
  const list = h("ul", { class: "in-view rows" });
  const showNote = whenChanged(note, listNote);
  const showRows = keyed(
    list,
    ({ track }) => track,
    () => personRow(app, enrolment),
  );
  return {
    element: [note, list],
    show({ people, blind }, zones) {
      showNote({ why: blind?.title, isEmpty: !people.length });
      showRows(people.map((person) => ({ ...person, stale: Boolean(blind), about: about(person, zones, blind) })));
    },
  };
}

function listNote({ why, isEmpty }) {
  if (why) return notice("warn", [h("strong", {}, why), h("br"), "depthid cannot tell who is in view now."]);
  return isEmpty && emptyState("Nobody in view", "The sensor is working. People appear here as they walk in.");
}

function about({ hidden, flaws, posture, zone_ids, height_m, seen_at }, zones, blind) {
  if (blind) return `Last seen ${moment(seen_at)}`;
  return [
    POSTURES[posture],
    hidden
      ? "Out of sight"
      : (FLAWS[flaws[0]]?.text ?? ((posture ?? "standing") === "standing" && `${height_m.toFixed(1)} m tall`)),
    ...zones.filter(({ zone_id }) => zone_ids.includes(zone_id)).map(({ name }) => name),
  ]
    .filter(Boolean)
    .join(" · ");
}

function personRow({ session, isStaff }, enrolment) {
  let person;
  const badge = h("span", { class: "avatar", "aria-hidden": "true" });
  const name = h("bdi");
  const link = h("a", {}, name);
  const [sureness, details, ids] = [
    h("p", { class: "sureness" }),
    h("p", { class: "hint" }),
    h("p", { class: "hint" }),
  ];
  const [match, attention] = [matchGauge(session.threshold), attentionGauge()];
  const gauges = h("div", { class: "gauges detail" }, match.element, attention.element, ids);
  const enrol = button("", () => enrolment.pick(person), "small");
  const correct = button("", () => correctName(person), "small quiet");
  const buttons = actions(enrol, correct);
  const heading = h("div", { class: "who" }, badge, h("div", {}, h("h3", {}, link), sureness, details));
  const element = h("li", {}, heading, gauges, isStaff && buttons);

  function update(now) {
    person = now;
    element.className = `${person.tint} ${person.stale ? "stale" : ""}`;
    setText(badge, person.badge);
    setText(name, person.label);
    setText(details, person.about);
    setText(sureness, person.stale ? "" : certainty(person));
    setText(ids, `Track ${person.track}${person.visitor ? ` · visitor ${person.visitor}` : ""}`);
    if (person.person_id) link.href = `#/people/${person.person_id}`;
    else link.removeAttribute("href");
    gauges.hidden = buttons.hidden = person.stale;
    match.show(person.score);
    attention.show(person.hidden || person.flaws.length ? null : person.attention);
    setText(enrol, enrolment?.offerFor(person) ?? "");
    setText(correct, person.person ? "Wrong name?" : "Name them");
  }

  return { element, update };
}
