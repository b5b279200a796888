// The floor from above: how far the sensor really sees, its zones, and where people stand.

import { Surface, zoneLayer } from "./surface.js";

const ASPECT = 512 / 424; // as a Kinect V2's picture, which stands beside it
const MARGIN_M = 0.45;

export class Plan extends Surface {
  #showGround = this.shapeLayer();
  #showScale = this.labelLayer();
  #showZones = zoneLayer(this);
  #showPeople = this.labelLayer();
  #box = { left: -2, right: 2, near: 0, far: 3 };

  constructor() {
    super("plan", "Floor plan");
    this.element.style.aspectRatio = ASPECT;
  }

  /** With `still`, the scale stays as it is, so that nothing moves under the pointer. */
  show({ people, frame, blind }, { zones, still = false }) {
    const reach = frame?.reach_xy_m ?? [];
    if (!still || !this.floor) this.#fit([...reach, ...zones.flatMap((zone) => zone.polygon_xy_m)]);
    const { toSpot, outline } = this.floor;
    this.veil(blind && { ...blind, text: "" });
    this.#showGround([
      { key: "reach", look: "reach", polygons: [outline(reach)] },
      { key: "grid", look: "grid", polygons: this.#gridLines() },
    ]);
    const [x] = toSpot([0, 0]);
    const distances = this.#wholeMetres(1).filter((y) => y > 0 && y < this.#box.far);
    this.#showScale([
      { key: "sensor", look: "sensor-mark", spot: toSpot([0, 0]), text: "Sensor" },
      ...distances.map((y) => ({ key: y, look: "distance", spot: [x, toSpot([0, y])[1]], text: `${y} m` })),
    ]);
    this.#showZones(zones, this.floor);
    this.#showPeople(
      (blind ? [] : people).map(({ track, tint, hidden, badge, position_xy_m }) => ({
        key: track,
        look: `avatar ${tint} ${hidden ? "faded" : ""}`,
        spot: toSpot(position_xy_m),
        text: badge,
      })),
    );
  }

  /** The plan only ever grows, by half metres, so that noisy readings do not make it tremble. */
  #fit(points) {
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const least = (...values) => Math.floor(2 * Math.min(...values)) / 2;
    const most = (...values) => Math.ceil(2 * Math.max(...values)) / 2;
    const box = this.#box;
    const [left, right] = [least(box.left, ...xs), most(box.right, ...xs)];
    const [near, far] = [least(box.near, ...ys), most(box.far, ...ys)];
    this.#box = { left, right, near, far };

    const width = Math.max(right - left + 2 * MARGIN_M, (far - near + 2 * MARGIN_M) * ASPECT);
    const height = width / ASPECT;
    const [x0, y0] = [(left + right - width) / 2, (near + far + height) / 2];
    const toSpot = ([x, y]) => [(x - x0) / width, (y0 - y) / height];
    const fromSpot = ([x, y]) => [x0 + x * width, y0 - y * height];
    this.floor = { toSpot, fromSpot, outline: (polygon) => polygon.map(toSpot) };
  }

  /** Those in view along an axis, thinned when a far-flung zone has made the plan large. */
  #wholeMetres(axis) {
    const [low, high] = [
      [0, 1],
      [1, 0],
    ].map((spot) => this.floor.fromSpot(spot)[axis]);
    const step = Math.ceil((high - low) / 15);
    const first = Math.ceil(low / step) * step;
    return Array.from({ length: Math.floor((high - first) / step) + 1 }, (_, index) => first + index * step);
  }

  #gridLines() {
    const columns = this.#wholeMetres(0).map((x) => this.floor.toSpot([x, 0])[0]);
    const rows = this.#wholeMetres(1).map((y) => this.floor.toSpot([0, y])[1]);
    return [
      ...columns.map((x) => [
        [x, 0],
        [x, 1],
      ]),
      ...rows.map((y) => [
        [0, y],
        [1, y],
      ]),
    ];
  }
}
