// The people whom one sensor follows. It offers by keyboard what a click on the picture does.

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

function about({ hidden, flaws, corrected, visitor, zone_ids, height_m, seen_at }, zones, blind) {
  if (blind) return `Last seen ${moment(seen_at)}`;
  return [
    hidden ? "Out of sight" : (FLAWS[flaws[0]]?.text ?? `${height_m.toFixed(1)} m tall`),
    ...zones.filter(({ zone_id }) => zone_ids.includes(zone_id)).map(({ name }) => name),
    corrected && "Corrected",
    visitor,
  ]
    .filter(Boolean)
    .join(" · ");
}

function personRow({ session }, enrolment) {
  let person;
  const badge = h("span", { class: "avatar", "aria-hidden": "true" });
  const name = h("bdi");
  const link = h("a", {}, name);
  const details = h("p", { class: "hint" });
  const [match, attention] = [matchGauge(session.threshold), attentionGauge()];
  const gauges = h("div", { class: "gauges" }, match.element, attention.element);
  const enrol = button("", () => enrolment.pick(person), "small");
  const correct = button("", () => correctName(person), "small quiet");
  const buttons = actions(enrol, correct);
  const heading = h("div", { class: "who" }, badge, h("div", {}, h("h3", {}, link), details));
  const element = h("li", {}, heading, gauges, enrolment && buttons);

  function update(now) {
    person = now;
    element.className = `${person.tint} ${person.stale ? "stale" : ""}`;
    setText(badge, person.badge);
    setText(name, person.label);
    setText(details, person.about);
    if (person.person_id) link.href = `#/people/${person.person_id}`;
    else link.removeAttribute("href");
    gauges.hidden = buttons.hidden = person.stale;
    match.show(person.score);
    attention.show(person.hidden || person.flaws.length ? null : person.attention);
    setText(enrol, enrolment?.offerFor(person) ?? "");
    setText(correct, person.person ? "Wrong name?" : "Already enrolled?");
  }

  return { element, update };
}
