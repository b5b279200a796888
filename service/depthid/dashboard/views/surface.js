// A box with shapes and labels on it, which the picture and the plan share.
//
// A spot is [x, y] as fractions of the box. A space maps its own points to spots:
// {toSpot(point), fromSpot(spot), outline(polygon)}, where the first two give null for what has no counterpart.

import { h, keyed, setAttribute, setText, svg, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

const UNITS = 1000;
const EDGE = 0.04; // a label nearer to the box's edge would be cut

const pathData = (polygons, isOpen) =>
  polygons
    .filter((spots) => spots.length)
    .map(
      (spots) => `M${spots.map((spot) => spot.map((part) => (part * UNITS).toFixed(1))).join("L")}${isOpen ? "" : "Z"}`,
    )
    .join("");

export const isInside = (spot) => spot !== null && spot.every((part) => part >= 0 && part <= 1);

export function placeAt(element, [x, y]) {
  element.style.setProperty("--x", x);
  element.style.setProperty("--y", y);
}

export class Surface {
  #shapes = svg("svg", { viewBox: `0 0 ${UNITS} ${UNITS}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  #veil = h("div", { class: "veil" });
  #showVeil = whenChanged(
    this.#veil,
    (why) => why && h("div", {}, icon(why.icon), h("strong", {}, why.title), h("p", {}, why.text)),
  );

  constructor(look, label, backdrop) {
    const attributes = { class: `surface ${look}`, role: "group", "aria-label": label };
    this.element = h("div", attributes, backdrop, this.#shapes, this.#veil);
  }

  /** A layer above the earlier ones. Returns a function that shows [{key, look, polygons, isOpen, onPick}]. */
  shapeLayer() {
    const layer = this.#shapes.appendChild(svg("g"));
    return keyed(
      layer,
      ({ key }) => key,
      () => {
        const element = svg("path");
        const update = ({ look, polygons, isOpen, onPick }) => {
          setAttribute(element, "class", onPick ? `${look} pickable` : look);
          setAttribute(element, "d", pathData(polygons, isOpen));
          element.onclick = onPick;
        };
        return { element, update };
      },
    );
  }

  /** Above the shapes. The lists beside a surface say the same aloud. */
  htmlLayer(look) {
    return this.element.insertBefore(h("div", { class: look, "aria-hidden": "true" }), this.#veil);
  }

  /** Returns a function that shows [{key, look, spot, text, onPick}]. */
  labelLayer() {
    return keyed(
      this.htmlLayer("labels"),
      ({ key }) => key,
      () => {
        const element = h("bdi");
        const update = ({ look, spot, text, onPick }) => {
          element.className = onPick ? `${look} pickable` : look;
          element.onclick = onPick;
          setText(element, text);
          placeAt(element, spot);
        };
        return { element, update };
      },
    );
  }

  /** Covers the surface with the reason why it is not live, or uncovers it. */
  veil(blind) {
    this.#showVeil(blind);
  }

  spotOf({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((part) => Math.min(1, Math.max(0, part)));
  }
}

/** Returns a function that draws a sensor's zones on a surface, in a space of floor metres. */
export function zoneLayer(surface) {
  const showShapes = surface.shapeLayer();
  const showLabels = surface.labelLayer();
  return (zones, space) => {
    const drawn = zones.map((zone) => ({
      key: zone.zone_id,
      text: zone.name,
      spots: space.outline(zone.polygon_xy_m),
    }));
    showShapes(drawn.map(({ key, spots }) => ({ key, look: "zone", polygons: [spots] })));
    const labels = drawn.map(({ key, text, spots }) => ({ key, text, look: "zone-name", spot: nameSpot(spots) }));
    showLabels(labels.filter(({ spot }) => isInside(spot)));
  };
}

const middle = (spots) => [0, 1].map((axis) => spots.reduce((sum, spot) => sum + spot[axis], 0) / spots.length);

/** On the highest side that shows, since whoever is in the zone would cover its middle. */
function nameSpot(spots) {
  const sides = spots.map((spot, index) => middle([spot, spots.at(index - 1)]));
  const isClear = (spot) => spot.every((part) => part > EDGE && part < 1 - EDGE);
  return sides.filter(isClear).sort((a, b) => a[1] - b[1])[0] ?? middle(spots);
}
