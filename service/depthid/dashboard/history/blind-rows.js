// Puts blind time among the rows of a list, so that nothing in it looks unbroken across an outage.

import { secondsIn, spanOf } from "../core/spans.js";
import { blindReason } from "../core/words.js";
import { h } from "../ui/dom.js";
import { duration, listed, timeElement } from "../ui/format.js";
import { joined, named } from "../ui/parts.js";

const TOGETHER_MS = 5000;

/** Rounded, so that pieces of about the same length can be told as one. Null while it lasts. */
const minutesOf = (piece) => piece.ended && Math.round(secondsIn([spanOf(piece)]) / 60);

/** One restart blinds every sensor in turn, which is one piece of news. */
function outagesOf(blind) {
  const outages = [];
  for (const piece of blind.toSorted((a, b) => Date.parse(a.began) - Date.parse(b.began))) {
    const isNear = (time) => Math.abs(Date.parse(time) - Date.parse(piece.began)) < TOGETHER_MS;
    const last = outages.at(-1);
    const isAftermath = minutesOf(piece) === 0 && last?.pieces.some(({ ended }) => isNear(ended));
    if (isAftermath || isNear(last?.began)) last.pieces.push(piece);
    else outages.push({ isBlind: true, began: piece.began, pieces: [piece] });
  }
  return outages;
}

/**
 * A page for `pagedTable`, newest first. `blind` is that of the whole search; each outage goes on the page where it
 * began. `from` is this page's cursor.
 */
export function withBlindRows(rows, timeKey, { blind, next_cursor }, from) {
  const timeOf = (item) => Date.parse(item.isBlind ? item.began : item[timeKey]);
  const [oldest, newest] = [next_cursor ? timeOf(rows.at(-1)) : -Infinity, from?.oldest ?? Infinity];
  const outages = outagesOf(blind).filter((each) => timeOf(each) >= oldest && timeOf(each) < newest);
  return {
    items: [...rows, ...outages].sort((a, b) => timeOf(b) - timeOf(a)),
    next: next_cursor && { cursor: next_cursor, oldest },
  };
}

export function blindRow({ began, pieces }, columns) {
  const cause = (same) => [
    blindWords(same),
    same.every(({ ended }) => ended) ? ` (${duration(secondsIn(same.map(spanOf)))})` : " (still)",
  ];
  const alike = Map.groupBy(pieces, (piece) => `${blindReason(piece.reason)} ${minutesOf(piece)}`);
  const causes = [...alike.values()].map(cause);
  const words = h("td", { colspan: columns - 1 }, h("span", { class: "swatch hatched" }), joined(causes, ". "));
  return h("tr", { class: "blind" }, h("td", {}, timeElement(began)), words);
}

function blindWords(pieces) {
  const rooms = pieces.every(({ room }) => room) && listed([...new Set(pieces.map(({ room }) => room))]);
  return ["Could not see", rooms && [" ", named(rooms)], `: ${blindReason(pieces[0].reason)}`];
}
