// What to call a body, the same on every page.

import { initialOf, tintOf } from "../ui/colours.js";

const FORGOTTEN_MS = 15000;
// By subject: {number, askedMs}. Everyone is undecided at first, and must not use up the strangers' numbers.
const [strangers, undecided] = [new Map(), new Map()];

/** Ids are long, so the unnamed get the lowest number that nobody has had lately. */
function numberOf(key, numbers) {
  if (!numbers.has(key)) {
    for (const [other, { askedMs }] of numbers) if (performance.now() - askedMs > FORGOTTEN_MS) numbers.delete(other);
    const taken = new Set([...numbers.values()].map(({ number }) => number));
    let number = 1;
    while (taken.has(number)) number += 1;
    numbers.set(key, { number });
  }
  return Object.assign(numbers.get(key), { askedMs: performance.now() }).number;
}

/** Adds `label`, `badge` and `tint` to a subject or an identity. */
export function labelled(body) {
  const { person, person_id, state, subject, track } = body;
  if (person) return { ...body, label: person, badge: initialOf(person), tint: tintOf(person_id) };
  const [word, numbers] = state === "unknown" ? ["Unknown", strangers] : ["Undecided", undecided];
  const badge = `${numberOf(subject ?? `track ${track}`, numbers)}`;
  return { ...body, label: `${word} ${badge}`, badge, tint: `tint-${state}` };
}
