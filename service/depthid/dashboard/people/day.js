// One person's day: a timeline, and the visits that it is made of.

import { api, withQuery } from "../core/api.js";
import { dayOrToday, today, viewerZone, windowOf } from "../core/days.js";
import { remember } from "../core/router.js";
import { visitRow, VISIT_HEADINGS } from "../history/visit-rows.js";
import { blindNote, isWhollyBlind } from "../timeline/blind.js";
import { dayTimeline } from "../timeline/day.js";
import { h } from "../ui/dom.js";
import { counted, duration, fullDayName } from "../ui/format.js";
import { loaded } from "../ui/loading.js";
import { card, hint, table } from "../ui/parts.js";
import { dayStepper } from "../ui/stepper.js";
import { VISIT_EVENTS } from "./whereabouts.js";

const MOST_VISITS = 10000;
const MOST_LISTED = 50;

export async function loadDay(person_id, day) {
  return { day, ...(await api.get(withQuery("v1/visits", { person_id, ...windowOf(day), limit: MOST_VISITS }))) };
}

export function dayCard({ app, id, query, signal }) {
  let day = dayOrToday(query.day);
  let isListOpen = false;
  const { element, reload } = loaded(() => loadDay(id, day), render);
  const stepper = dayStepper(day, "day", (chosen) => {
    day = chosen;
    remember({ day: day === today() ? null : day });
    reload();
  });
  app.site.keepFresh(signal, reload, { types: VISIT_EVENTS, intervalMs: 30000 });

  function render(found) {
    const { visits, blind, totals } = found;
    const window = windowOf(found.day);
    const rows = visits.slice(0, MOST_LISTED).map((visit) => visitRow(visit, app, found.day));
    const more =
      visits.length > MOST_LISTED &&
      hint(h("a", { href: withQuery("#/visits", { person_id: id, since: found.day, until: found.day }) }, "See all"));
    return [
      h(
        "div",
        { class: "padded stack" },
        h(
          "div",
          {},
          h("p", { class: "answer" }, summary(totals, blind, window)),
          hint(`${fullDayName(found.day)} · ${viewerZone()} time`),
        ),
        dayTimeline(found, app.site.rooms),
        blindNote(blind, window),
      ),
      visits.length > 0 &&
        h(
          "details",
          { class: "listing", open: isListOpen, ontoggle: ({ target }) => (isListOpen = target.open) },
          h("summary", {}, counted(visits.length, "visit")),
          table(VISIT_HEADINGS, h("tbody", {}, rows)),
          more && h("footer", {}, more),
        ),
    ];
  }

  return card("Their day", { tools: stepper }, element);
}

function summary({ visits, seconds }, blind, window) {
  if (visits) return `Here for ${duration(seconds)}`;
  if (isWhollyBlind(blind, window)) return "Cannot tell";
  return blind.length ? "Not seen while depthid could see" : "Not seen";
}
