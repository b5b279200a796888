// The depth picture, with people's masks and names, zones and ignored regions.

import { h } from "../ui/dom.js";
import { floorSpace } from "./projection.js";
import { Surface, zoneLayer } from "./surface.js";

const TAG_GAP_PX = 6;

export class Picture extends Surface {
  #image;
  #showZones = zoneLayer(this);
  #showIgnored = this.shapeLayer();
  #showMasks = this.shapeLayer();
  #showNames = this.labelLayer();

  constructor() {
    const image = h("img", { alt: "", hidden: true, draggable: "false" });
    super("picture", "Depth picture", image);
    this.#image = image;
  }

  /** `onPick(person)` makes people clickable, and the track `picked` stands out. */
  show({ sensor, people, frame, blind }, { zones, ignored = sensor.ignored, onPick, picked }) {
    const [width, height] = frame?.size_wh_px ?? sensor.size_wh_px ?? [512, 424];
    const toSpot = ([x, y]) => [x / width, y / height];
    this.element.style.aspectRatio = `${width} / ${height}`;
    this.floor = floorSpace(sensor);
    this.veil(blind);
    // An old picture of a quiet room would pass for a live one.
    this.#image.hidden = !frame;
    if (frame) this.#image.src = frame.picture;

    this.#showZones(zones, this.floor);
    this.#showIgnored(ignored.map((polygon, key) => ({ key, look: "ignored", polygons: [polygon] })));

    const visible = frame ? people.filter(({ hidden }) => !hidden) : [];
    const mark = (person, kind) => ({
      key: person.track,
      look: `${kind} ${person.tint} ${person.track === picked ? "picked" : ""}`,
      onPick: onPick ? () => onPick(person) : null,
    });
    this.#showMasks(
      visible.map((person) => {
        const polygons = (frame.outlines_xy_px[person.track] ?? []).map((outline) => outline.map(toSpot));
        return { ...mark(person, "mask"), polygons };
      }),
    );
    this.#showNames(
      visible.map((person) => {
        const spot = toSpot([person.head[0], person.box[1]]);
        return { ...mark(person, "name-tag"), text: person.label, spot };
      }),
    );
    separateTags(this.element);
  }
}

/** Keeps name tags inside the picture, and stacks those that would cover each other. */
function separateTags(surface) {
  const tags = [...surface.querySelectorAll(".name-tag")].map((element) => {
    const { offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height } = element;
    const left = Math.max(0, Math.min(offsetLeft - width / 2, surface.clientWidth - width));
    return { element, offsetLeft, offsetTop, width, height, left, top: Math.max(0, offsetTop - height - TAG_GAP_PX) };
  });
  tags.sort((a, b) => a.top - b.top);
  tags.forEach((tag, index) => {
    for (const above of tags.slice(0, index)) {
      const isBeside = tag.left >= above.left + above.width || above.left >= tag.left + tag.width;
      if (!isBeside) tag.top = Math.max(tag.top, above.top + above.height + 1);
    }
    tag.element.style.translate = `${tag.left - tag.offsetLeft}px ${tag.top - tag.offsetTop}px`;
  });
}
