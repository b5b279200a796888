// Lets a draft be drawn on a surface, by pointer or keyboard.

import { h, keyed } from "../ui/dom.js";
import { isInside, placeAt } from "../views/surface.js";

export const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `spaceOf()` gives the space of the draft's points there. */
export class Board {
  #showShape;
  #showHandles;
  #handles = h("div", { class: "handles" });
  #draft = null;

  constructor(surface, spaceOf) {
    this.surface = surface;
    this.spaceOf = spaceOf;
    this.#showShape = surface.shapeLayer();
    this.#showHandles = keyed(
      this.#handles,
      (corner) => corner,
      (corner) => this.#handle(corner),
    );
    this.#handles.addEventListener("click", (event) => {
      if (event.target === this.#handles) this.#draft.add(this.#pointAt(surface.spotOf(event)));
    });
  }

  /** Null clears the board. */
  show(draft) {
    this.#draft = draft;
    if (!draft) this.#handles.remove();
    else if (!this.#handles.parentNode) this.surface.element.append(this.#handles);
    this.#showShape(draft ? [{ key: "draft", look: "draft", polygons: [this.spaceOf().outline(draft.points)] }] : []);
    this.#showHandles(draft?.corners ?? []);
  }

  focus(corner) {
    this.#handles.children[this.#draft.corners.indexOf(corner)]?.focus();
  }

  #pointAt(spot) {
    return isInside(spot) ? this.spaceOf().fromSpot(spot) : null;
  }

  #handle(corner) {
    const draft = this.#draft;
    const element = h("button", {
      type: "button",
      class: "handle",
      onfocus: () => draft.choose(corner),
      onpointerdown: ({ pointerId }) => {
        element.setPointerCapture(pointerId);
        draft.choose(corner);
      },
      onpointermove: (event) => {
        if (element.hasPointerCapture(event.pointerId)) draft.move(corner, this.#pointAt(this.surface.spotOf(event)));
      },
      onkeydown: (event) => this.#press(corner, event),
    });
    const update = () => {
      const spot = this.spaceOf().toSpot(corner.point);
      element.hidden = !isInside(spot);
      element.ariaLabel = `Corner ${draft.corners.indexOf(corner) + 1}`;
      element.classList.toggle("chosen", corner === draft.chosen);
      if (spot) placeAt(element, spot);
    };
    return { element, update };
  }

  #press(corner, event) {
    const draft = this.#draft;
    if (event.key in NUDGES) {
      const step = event.shiftKey ? 0.05 : 0.01;
      const spot = this.spaceOf().toSpot(corner.point);
      draft.move(corner, this.#pointAt(spot.map((part, axis) => part + step * NUDGES[event.key][axis])));
    } else if (event.key === "Delete" || event.key === "Backspace") {
      draft.removeChosen();
      this.focus(draft.chosen);
    } else return;
    event.preventDefault();
  }
}
