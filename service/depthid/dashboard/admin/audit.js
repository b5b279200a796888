import { api, withQuery } from "../core/api.js";
import { h } from "../ui/dom.js";
import { timeElement } from "../ui/format.js";
import { pagedTable } from "../ui/loading.js";
import { emptyState, named, row } from "../ui/parts.js";

const PAGE = 25;

// A space at the end is followed by the person concerned.
const DEEDS = {
  "person.enrol": "Enrolled ",
  "person.rename": "Renamed ",
  "person.forget": "Erased a person",
  "person.export": "Exported the data of ",
  "sample.move": "Moved a sample to ",
  "sample.remove": "Removed a sample of ",
  "track.correct": "Corrected a sighting",
  "history.export": "Exported history",
  "sensor.pause": "Paused a sensor",
  "sensor.resume": "Resumed a sensor",
  "sensor.ignore": "Changed ignored regions",
  "sensor.review": "Reviewed a moved sensor",
  "sensor.remove": "Removed a sensor",
  "zone.save": "Saved a zone",
  "zone.remove": "Removed a zone",
  "token.create": "Made a token",
  "token.revoke": "Revoked a token",
  "database.backup": "Made a backup",
  "database.restore": "Restored a backup",
};

export function auditTrail() {
  return pagedTable({
    headings: ["Time", "Action", "By", "Details"],
    async loadPage(before) {
      const page = await api.get(withQuery("v1/audit", { limit: PAGE, before }));
      return { items: page.entries, next: page.next_before };
    },
    renderRow: (entry) => row(timeElement(entry.time), describe(entry), entry.actor, entry.detail),
    empty: emptyState("Nothing yet", "Enrolments, erasures, exports and pauses are listed here."),
  });
}

function describe({ action, person, person_id }) {
  const words = DEEDS[action] ?? action;
  if (!words.endsWith(" ")) return words;
  return [words, person ? h("a", { href: `#/people/${person_id}` }, named(person)) : "someone since erased"];
}
