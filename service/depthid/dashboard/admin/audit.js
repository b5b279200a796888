import { api, withQuery } from "../core/api.js";
import { actorName } from "../core/words.js";
import { timeElement } from "../ui/format.js";
import { pagedTable } from "../ui/loading.js";
import { emptyState, personLink, row } from "../ui/parts.js";

const PAGE = 25;

// A space at the end is followed by the person concerned.
export const DEEDS = {
  "person.enrol": "Enrolled ",
  "person.rename": "Renamed ",
  "person.forget": "Erased a person",
  "person.export": "Exported the data of ",
  "person.profile": "Changed the details of ",
  "sample.move": "Moved a sample to ",
  "sample.remove": "Removed a sample of ",
  "track.correct": "Corrected a sighting",
  "history.export": "Exported history",
  "sensor.pause": "Paused a sensor",
  "sensor.resume": "Resumed a sensor",
  "sensor.ignore": "Changed ignored regions",
  "sensor.review": "Reviewed a moved sensor",
  "sensor.place": "Changed a sensor’s place on the plan",
  "sensor.room": "Named a room",
  "sensor.remove": "Removed a sensor",
  "zone.save": "Saved a zone",
  "zone.remove": "Removed a zone",
  "plan.save": "Changed the floor plan",
  "plan.remove": "Removed the floor plan",
  "rule.save": "Saved a rule",
  "rule.remove": "Removed a rule",
  "alert.acknowledge": "Acknowledged an alert",
  "site.arm": "Armed the site",
  "site.disarm": "Disarmed the site",
  "site.time_zone": "Set the site’s time zone",
  "token.create": "Made a token",
  "token.revoke": "Revoked a token",
  "database.backup": "Made a backup",
  "database.restore": "Restored a backup",
};

// For those that may or may not be about one person.
const LINKS = { "track.correct": " to ", "history.export": " of " };

export function auditTrail() {
  return pagedTable({
    headings: ["Time", "Action", "By", "Details"],
    async loadPage(before) {
      const page = await api.get(withQuery("v1/audit", { limit: PAGE, before }));
      return { items: page.entries, next: page.next_before };
    },
    renderRow: (entry) => row(timeElement(entry.time), describe(entry), actorName(entry.actor), entry.detail),
    empty: emptyState("Nothing yet", "Enrolments, erasures, exports and pauses are listed here."),
  });
}

function describe({ action, person, person_id }) {
  const words = (DEEDS[action] ?? action) + ((person_id && LINKS[action]) ?? "");
  if (!words.endsWith(" ")) return words;
  return [words, person ? personLink(person_id, person) : "someone since erased"];
}
