// Each enrolled person has one colour on all pages. Amber is kept for strangers, and grey for the undecided.

import { h } from "./dom.js";

const COLOURS = 6;
const order = new Map();

/** A class that sets `--tint`. Given in order of appearance, so that a few people never share one. */
export function tintOf(personId) {
  if (!order.has(personId)) order.set(personId, order.size);
  return `tint-${order.get(personId) % COLOURS}`;
}

export const initialOf = (name) => [...new Intl.Segmenter().segment(name)][0].segment.toUpperCase();

export const avatar = (personId, name) =>
  h("span", { class: `avatar ${tintOf(personId)}`, "aria-hidden": "true" }, initialOf(name));
