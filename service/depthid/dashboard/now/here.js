// Who is here, and when the others were last seen.

import { byText } from "../core/text.js";
import { certainty, POSTURES } from "../core/words.js";
import { correctName } from "../people/correction.js";
import { avatar } from "../ui/colours.js";
import { h, keyed, setText, whenChanged } from "../ui/dom.js";
import { duration, roughMoment } from "../ui/format.js";
import { button, emptyState, hint, joined, named, personLink, pill } from "../ui/parts.js";
import { labelled } from "../views/labels.js";

const MOST_NOT_SEEN = 5;

export function hereList({ site, isStaff }, signal) {
  const note = h("div");
  const list = h("ul", { class: "rows" });
  const showNote = whenChanged(note, (words) => words && emptyState(...words));
  const showRows = keyed(
    list,
    ({ subject }) => subject,
    () => subjectRow(isStaff),
  );
  site.watch(signal, () => {
    if (!site.sensors) return;
    const subjects = site.subjects.map((each) => labelled({ ...each, stale: each.stale || site.isLost }));
    const zonesOf = ({ zone_ids }) =>
      site.zones.filter(({ zone_id }) => zone_ids.includes(zone_id)).map(({ name }) => name);
    showRows(subjects.sort(inOrder).map((each) => ({ ...each, zones: zonesOf(each) })));
    const canSee = !site.isLost && site.sensors.length > 0 && site.occupancy.count !== null;
    const words = canSee
      ? ["Nobody in view", "People appear here as they walk in."]
      : ["Nobody can be seen", "Someone may be where depthid cannot see."];
    showNote(!subjects.length && words);
  });
  return [note, list];
}

/** The named first, so that their rows stay put as others come and go. */
const inOrder = (a, b) => !a.person - !b.person || byText(a.label, b.label);

function subjectRow(isStaff) {
  let subject;
  const badge = h("span", { class: "avatar", "aria-hidden": "true" });
  const [name, place, stay, sureness] = [h("h3"), h("p"), h("div", { class: "stay" }), h("span")];
  const correct = button("", () => correctName(subject), "link");
  const showName = whenChanged(name, ([personId, label]) => (personId ? personLink(personId, label) : named(label)));
  const showPlace = whenChanged(place, placeWords);
  const showStay = whenChanged(stay, ([length, since]) => [h("b", {}, length), hint(since)]);
  const element = h("li", {}, badge, h("div", {}, name, place), stay, hint(sureness, isStaff && correct));

  function update(latest) {
    subject = latest;
    const { tint, label, person_id, room, zones, posture, hidden, stale, began, seen_at } = subject;
    element.className = `subject ${tint} ${stale ? "stale" : ""}`;
    setText(badge, subject.badge);
    showName([person_id, label]);
    showPlace({ room, zones, posture, hidden, lastSeen: stale && roughMoment(seen_at) });
    const seconds = (Date.parse(seen_at) - Date.parse(began)) / 1000;
    showStay([seconds < 60 ? "Just now" : duration(seconds), `since ${roughMoment(began)}`]);
    setText(sureness, stale ? "May still be there" : certainty(subject));
    setText(correct, stale ? "" : person_id ? "Wrong name?" : "Name them");
  }

  return { element, update };
}

function placeWords({ room, zones, posture, hidden, lastSeen }) {
  if (lastSeen) return [`Last seen ${lastSeen} · `, named(room)];
  const doing = posture === "on_floor" ? pill(POSTURES.on_floor, "bad") : hidden ? "Out of sight" : POSTURES[posture];
  return joined([named(room), ...zones.map(named), doing]);
}

/** It never says that they are out: they may be where no sensor sees. */
export function notSeenList(people) {
  if (!people.length) return null;
  const latest = people.toSorted((a, b) => (b.last_seen?.time ?? "").localeCompare(a.last_seen?.time ?? ""));
  const item = ({ person_id, name, last_seen }) =>
    h(
      "li",
      { class: "who" },
      avatar(person_id, name),
      h("div", {}, personLink(person_id, name)),
      hint(
        last_seen
          ? joined([last_seen.room && named(last_seen.room), roughMoment(last_seen.time)])
          : "No sighting on record",
      ),
    );
  const more = people.length - MOST_NOT_SEEN;
  return h(
    "div",
    { class: "not-seen" },
    h("h3", { class: "overline" }, "Last seen"),
    h("ul", {}, latest.slice(0, MOST_NOT_SEEN).map(item)),
    more > 0 && hint(h("a", { href: "#/people" }, `and ${more} more`)),
  );
}
