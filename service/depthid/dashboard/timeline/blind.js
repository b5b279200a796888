// Time in which depthid could not see. It is always shown, so that it is never read as absence.

import { secondsIn, spanOf, within } from "../core/spans.js";
import { capitalised } from "../core/text.js";
import { blindReason } from "../core/words.js";
import { h } from "../ui/dom.js";
import { duration, roughMoment } from "../ui/format.js";

const MOST_LISTED = 3;
const SLACK_S = 5; // between the browser's clock and the service's

/** In which at least one sensor could not see. */
export const blindSeconds = (blind, window) => secondsIn(within(blind.map(spanOf), window));

/** Whether at each moment of the window, as far as it has passed, some sensor could not see. */
export function isWhollyBlind(blind, window) {
  if (!window.since) return false;
  const passedS = secondsIn(within([[Date.parse(window.since), Date.now()]], window));
  return blind.length > 0 && blindSeconds(blind, window) >= passedS - Math.min(SLACK_S, passedS / 2);
}

export const blindTitle = ({ room, reason }) => capitalised(`${room ? `${room}: ` : ""}${blindReason(reason)}`);

export function blindNote(blind, window) {
  const inside = blind.flatMap((each) => within([spanOf(each)], window).map((span) => ({ ...each, span })));
  if (!inside.length) return null;
  const length = ({ span }) => span[1] - span[0];
  const longest = inside.toSorted((a, b) => length(b) - length(a)).slice(0, MOST_LISTED);
  const item = (each) =>
    h(
      "li",
      {},
      h("bdi", {}, blindTitle(each)),
      `, from ${roughMoment(each.span[0])} for ${duration(length(each) / 1000)}`,
    );
  return h(
    "div",
    { class: "blind-note" },
    h("span", { class: "swatch hatched" }),
    h(
      "div",
      {},
      h("strong", {}, `For ${duration(blindSeconds(blind, window))} depthid could not see everything.`),
      h(
        "ul",
        {},
        longest.sort((a, b) => a.span[0] - b.span[0]).map(item),
        inside.length > MOST_LISTED && h("li", {}, `And ${inside.length - MOST_LISTED} shorter.`),
      ),
    ),
  );
}
