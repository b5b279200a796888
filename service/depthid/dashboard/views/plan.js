// A floor from above: its picture, what each sensor sees of it, its zones, and where people are.

import { withQuery } from "../core/api.js";
import { toPlan } from "../core/placement.js";
import { h, keyed, setText, svg } from "../ui/dom.js";
import { PlanFrame } from "./plan-frame.js";
import { STATUS } from "./sensor-choice.js";
import { placeAt, Surface, zoneLayer } from "./surface.js";

export const BESIDE_PICTURE = [512 / 424, 512 / 424]; // the shape of a Kinect V2's
const ANY_SHAPE = [1.25, 2.4];
const FAN = [
  [0, 0],
  [1.75, 2.45],
  [0, 3],
  [-1.75, 2.45],
]; // for a sensor that has not yet said how far it sees
const BLANK = [
  [-4, -1],
  [4, 4],
];
const CROWDED_PX = [70, 52]; // nearer than this, one person would cover another's name

export class Plan extends Surface {
  floor = new PlanFrame();
  #aspects;
  #picture;
  #fitted;
  #scale = h("span");
  #showGround = this.shapeLayer();
  #showBlind = this.#blindLayer();
  #showZones = zoneLayer(this);
  #showTrail = this.shapeLayer();
  #showSensors = this.#markLayer("name", sensorMark);
  #showPeople = this.#markLayer("subject", personMark);

  constructor(label = "Floor plan", aspects = ANY_SHAPE) {
    const picture = h("img", { alt: "", hidden: true, draggable: "false" });
    super("plan", label, picture);
    this.#picture = picture;
    this.#aspects = aspects;
    this.element.append(h("div", { class: "scale", "aria-hidden": "true" }, this.#scale));
  }

  /** Draws a scene of scenes.js. With `still`, the scale stays as it is, so that nothing moves under the pointer. */
  show({ picture, sensors, zones, people, trail = [] }, { blind, still = false, marginM } = {}) {
    const views = sensors.map((sensor) => ({
      ...sensor,
      at: toPlan(sensor.placement, [0, 0]),
      reach: reachOf(sensor),
    }));
    const corners = picture ? cornersOf(picture) : [];
    if (!still || !this.floor.aspect) {
      // On a picture, a view through a window or an open door is no reason to shrink the rooms.
      const seen = views.flatMap(({ at, reach }) => (picture ? [at] : [at, ...reach]));
      const drawn = [...corners, ...seen, ...zones.flatMap((zone) => zone.polygon_xy_m), ...trail];
      this.#fit(
        drawn.length ? drawn : BLANK,
        [corners, views.map(({ placement }) => placement), zones.length],
        marginM ?? (picture ? 0.1 : undefined),
      );
    }
    const { floor } = this;
    this.veil(blind && { ...blind, text: "" });
    this.#showPicture(picture, floor.outline(corners));
    this.#showGround([
      { key: "grid", look: "grid", polygons: picture ? [] : floor.gridLines() },
      ...views.map(({ name, reach, status, isChosen }) => ({
        key: `reach ${name}`,
        look: `reach ${status} ${isChosen ? "chosen" : ""}`,
        polygons: [floor.outline(reach)],
      })),
    ]);
    this.#showBlind(views.filter(({ status }) => status !== "up"));
    this.#showZones(zones, floor);
    this.#showTrail([{ key: "trail", look: "trail", polygons: [floor.outline(trail)], isOpen: true }]);
    this.#showSensors(views);
    this.#showPeople(people.map((person) => ({ ...person, isCovered: this.#isCovered(person, people) })));
  }

  #fit(points, layout, marginM) {
    if (this.#fitted !== (this.#fitted = JSON.stringify(layout))) this.floor.forget();
    this.floor.fit(points, this.#aspects, marginM);
    this.element.style.setProperty("--aspect", this.floor.aspect);
    this.element.style.setProperty("--grid", this.floor.gridStepM / this.floor.widthM);
    setText(this.#scale, `${this.floor.gridStepM} m`);
  }

  #showPicture(picture, [lowerLeft, upperRight]) {
    this.#picture.hidden = !picture;
    if (!picture) return;
    const address = withQuery("v1/plan/picture", { v: picture.revision });
    if (this.#picture.getAttribute("src") !== address) this.#picture.src = address;
    placeAt(this.#picture, [lowerLeft[0], upperRight[1]]);
    this.#picture.style.setProperty("--width", upperRight[0] - lowerLeft[0]);
  }

  #isCovered(person, people) {
    const pixelsPerM = this.element.clientWidth / this.floor.widthM;
    return people.some((other) => {
      const [across, down] = [0, 1].map((axis) => (person.at[axis] - other.at[axis]) * pixelsPerM);
      return Math.abs(across) < CROWDED_PX[0] && down > 0 && down < CROWDED_PX[1];
    });
  }

  /** The hatching is a background, since the stretched drawing would slant a pattern. */
  #blindLayer() {
    return keyed(
      this.htmlLayer("blind-areas"),
      ({ name }) => name,
      () => {
        const element = h("div", { class: "hatched" });
        const update = ({ reach }) => {
          const corners = this.floor.outline(reach).map((spot) => spot.map((part) => `${100 * part}%`).join(" "));
          element.style.clipPath = `polygon(${corners})`;
        };
        return { element, update };
      },
    );
  }

  #markLayer(key, create) {
    return keyed(
      this.htmlLayer("marks"),
      (item) => item[key],
      () => {
        const { element, update } = create();
        return {
          element,
          update: (item) => {
            const spot = this.floor.toSpot(item.at).map((part) => Math.min(1, Math.max(0, part)));
            placeAt(element, spot);
            update(item, spot);
          },
        };
      },
    );
  }
}

function reachOf({ reach_xy_m, placement }) {
  return (reach_xy_m.length ? reach_xy_m : FAN).map((point) => toPlan(placement, point));
}

function cornersOf({ origin_xy_m: [x, y], width_m, size_wh_px: [width, height] }) {
  return [
    [x, y],
    [x + width_m, y + (width_m * height) / width],
  ];
}

function sensorMark() {
  const body = svg("svg", { viewBox: "-10 -10 20 20" }, svg("path", { d: "M-8 -3h16v7h-16zM-3 -3l-2 -5h10l-2 5z" }));
  const name = h("bdi");
  const element = h("div", {}, body, name);
  function update({ room, status, placement, placement_needs_review }, [x]) {
    const trouble = status === "up" ? placement_needs_review && "knocked" : STATUS[status].text.toLowerCase();
    element.className = `sensor-mark ${trouble ? `troubled ${status === "down" ? "bad" : "warn"}` : ""}`;
    element.dataset.side = x > 0.7 ? "left" : "right";
    element.classList.toggle("sideways", Math.abs(toPlan({ ...placement, x_m: 0 }, [0, 1])[0]) > 0.8);
    body.style.rotate = `${-placement.heading_deg}deg`;
    setText(name, trouble ? `${room} · ${trouble}` : room);
  }
  return { element, update };
}

function personMark() {
  const [badge, name] = [h("span", { class: "avatar" }), h("bdi")];
  const element = h("div", {}, badge, name);
  function update({ tint, badge: letter, label, hidden, stale, posture, isCovered }) {
    const looks = [tint, (hidden || stale) && "faded", posture === "on_floor" && "fallen", isCovered && "above"];
    element.className = `person-mark ${looks.filter(Boolean).join(" ")}`;
    setText(badge, letter);
    setText(name, posture === "on_floor" ? `${label} · on the floor` : label);
  }
  return { element, update };
}
