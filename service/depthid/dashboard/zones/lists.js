// A sensor's zones and ignored regions as lists. Without an `editor` they cannot be changed.

import { api, path, withQuery } from "../core/api.js";
import { byName } from "../core/text.js";
import { askToRemove } from "../ui/dialog.js";
import { h, keyed, setText } from "../ui/dom.js";
import { people } from "../ui/format.js";
import { actions, button, card, emptyState, named } from "../ui/parts.js";
import { replaceRegion } from "./editor.js";

/** Without a sensor, those of the plan. */
export function zoneList(site, sensorName, editor, signal, tools) {
  const empty = emptyState(
    "No zones",
    "A zone is a named part of the floor. History records who enters and leaves it.",
  );
  const { element, show } = shapeList("Zones", empty, tools);
  site.watch(signal, () =>
    show(
      site
        .zonesOf(sensorName)
        .sort(byName)
        .map((zone) => ({
          name: zone.name,
          polygon: zone.polygon_xy_m,
          about: `${areaOf(zone.polygon_xy_m).toFixed(1)} m² · ${occupants(site, zone)}`,
          edit: editor && (() => editor.editZone(zone)),
          remove: () =>
            api.delete(withQuery(path`v1/zones/${zone.zone_id}`, { revision: zone.revision })).finally(site.refresh),
          consequence: "Crossings are no longer recorded. Those already in the history stay.",
        })),
    ),
  );
  return element;
}

export function regionList(site, sensorName, editor, signal) {
  const empty = emptyState(
    "Nothing is ignored",
    "Mark where nobody should be looked for, such as a mirror or a curtain.",
  );
  const { element, show } = shapeList("Ignored regions", empty);
  site.watch(signal, () =>
    show(
      (site.sensorNamed(sensorName)?.ignored ?? []).map((polygon, index) => ({
        name: `Region ${index + 1}`,
        polygon,
        about: `${Math.ceil(100 * areaOf(polygon))}% of the picture`,
        edit: editor && (() => editor.editRegion(polygon)),
        remove: () => replaceRegion(site, sensorName, polygon, null),
        consequence: "People in this part of the picture will be followed and named again.",
      })),
    ),
  );
  return element;
}

function shapeList(title, empty, tools) {
  const list = h("ul", { class: "rows" });
  const showRows = keyed(list, ({ name, polygon }) => JSON.stringify([name, polygon]), shapeRow);
  return {
    element: card(title, { tools }, empty, list),
    show(shapes) {
      empty.hidden = shapes.length > 0;
      showRows(shapes);
    },
  };
}

function shapeRow({ name, edit, remove, consequence }) {
  const details = h("p", { class: "hint" });
  const confirm = () => askToRemove(`Remove ${name}?`, consequence, remove);
  const buttons =
    edit &&
    actions(
      button("Edit", edit, "small quiet", `Edit ${name}`),
      button("Remove", confirm, "small quiet risky", `Remove ${name}`),
    );
  const element = h("li", { class: "spread" }, h("div", {}, h("h3", {}, named(name)), details), buttons);
  return { element, update: ({ about }) => setText(details, about) };
}

function occupants(site, { zone_id }) {
  const count = site.isLost ? null : (site.occupancy?.zones.find((zone) => zone.zone_id === zone_id)?.count ?? null);
  if (count === null) return "cannot tell who is inside";
  return `${count ? people(count) : "nobody"} inside`;
}

function areaOf(polygon) {
  const crossings = polygon.map(([x, y], index) => x * polygon.at(index - 1)[1] - y * polygon.at(index - 1)[0]);
  return Math.abs(crossings.reduce((sum, part) => sum + part)) / 2;
}
