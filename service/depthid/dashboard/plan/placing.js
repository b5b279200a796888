// Moves and turns a sensor on the plan, by pointer, by keyboard or by typing. Nothing changes until it is saved.

import { api, path } from "../core/api.js";
import { headingTo, toPlan } from "../core/placement.js";
import { h, keyed, setChildren } from "../ui/dom.js";
import { actionForm, field, numberInput } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { button, card } from "../ui/parts.js";
import { orToast, toast } from "../ui/toast.js";
import { placeAt } from "../views/surface.js";
import { NUDGES } from "../zones/board.js";

const ARM_PX = 64; // from a sensor to the handle that turns it
const FIELDS = { x_m: "Right, in metres", y_m: "Up, in metres", heading_deg: "Turned left, in degrees" };

const tidy = ({ x_m, y_m, heading_deg }) => ({
  x_m: Number(x_m.toFixed(2)),
  y_m: Number(y_m.toFixed(2)),
  heading_deg: Number((heading_deg - 360 * Math.round(heading_deg / 360)).toFixed(1)),
});

export class Placing {
  element = h("div");
  isDragging = false;
  #site;
  #plan;
  #draw;
  #showGrips;
  #grips = h("div", { class: "grips" });
  #draft = null; // {name, placement, form}

  constructor(site, plan, draw) {
    this.#site = site;
    this.#plan = plan;
    this.#draw = draw;
    this.#showGrips = keyed(
      this.#grips,
      ({ name }) => name,
      ({ name }) => this.#gripsOf(name),
    );
    plan.element.append(this.#grips);
  }

  /** Placements that are not saved yet, by sensor. */
  get drafts() {
    return this.#draft ? { [this.#draft.name]: this.#draft.placement } : {};
  }

  showHandles(sensors) {
    this.#showGrips(sensors.filter(({ name }) => !this.#draft || name === this.#draft.name));
  }

  /** One that has no place yet starts in the middle. */
  open(sensor) {
    const [x_m, y_m] = this.#plan.floor.fromSpot([0.5, 0.6]);
    this.#begin(sensor);
    this.#move(sensor.placement ?? { x_m, y_m, heading_deg: 0 });
    this.#grips.querySelector("button").focus();
  }

  #begin({ name, placement, revision }) {
    const save = async (place) => {
      await api.patch(path`v1/sensors/${name}`, { placement: place, revision }).finally(this.#site.refresh);
      close();
      toast("Saved");
    };
    const close = () => {
      this.#draft = null;
      this.element.closest("main")?.focus({ preventScroll: true });
      setChildren(this.element);
      this.#draw();
    };
    const form = actionForm({
      fields: [
        h(
          "p",
          { class: "hint" },
          "Drag it, or use the arrow keys; with Shift, in larger steps. Tab goes on to the handle that turns it.",
        ),
        Object.entries(FIELDS).map(([key, label]) =>
          field(label, numberInput(key, placement?.[key], { required: true })),
        ),
        placement &&
          button(
            "Take off the plan",
            orToast(() => save(null)),
            "quiet risky",
          ),
      ],
      submitLabel: "Save",
      cancel: close,
      submit: () => save(this.#draft.placement),
    });
    form.addEventListener("input", ({ target }) => {
      if (!Number.isFinite(target.valueAsNumber)) return;
      this.#draft.placement = { ...this.#draft.placement, [target.name]: target.valueAsNumber };
      this.#draw();
    });
    this.#draft = { name, placement, form };
    setChildren(this.element, card(`Place ${name}`, { look: "editor placing" }, form));
  }

  #move(placement) {
    this.#draft.placement = tidy(placement);
    for (const [key, value] of Object.entries(this.#draft.placement)) this.#draft.form.elements[key].value = value;
    this.#draw();
  }

  #gripsOf(name) {
    const adjust = (change) => {
      if (!this.#draft) this.#begin(this.#site.sensorNamed(name));
      this.#move({ ...this.#draft.placement, ...change(this.#draft.placement) });
    };
    const body = this.#grip(`Position of ${name}`, {
      drag: ([x_m, y_m]) => adjust(() => ({ x_m, y_m })),
      nudge: ([right, down], isLarge) => {
        const stepM = isLarge ? 0.5 : 0.05;
        adjust(({ x_m, y_m }) => ({ x_m: x_m + stepM * right, y_m: y_m - stepM * down }));
      },
    });
    const arm = this.#grip(`Heading of ${name}`, {
      drag: (point) => adjust((placement) => ({ heading_deg: headingTo(placement, point) })),
      nudge: ([right, down], isLarge) =>
        adjust(({ heading_deg }) => ({ heading_deg: heading_deg - (isLarge ? 15 : 1) * (right + down) })),
    });
    arm.append(icon("turn"));
    const update = ({ placement }) => {
      const { floor, element } = this.#plan;
      const armM = (ARM_PX * floor.widthM) / (element.clientWidth || 800);
      placeAt(body, floor.toSpot(toPlan(placement, [0, 0])));
      placeAt(arm, floor.toSpot(toPlan(placement, [0, armM])));
    };
    return { element: h("div", {}, body, arm), update };
  }

  #grip(label, { drag, nudge }) {
    const element = h("button", {
      type: "button",
      class: "grip",
      "aria-label": label,
      onpointerdown: ({ pointerId }) => {
        element.setPointerCapture(pointerId);
        this.isDragging = true;
      },
      onlostpointercapture: () => (this.isDragging = false),
      onpointermove: (event) => {
        if (element.hasPointerCapture(event.pointerId)) drag(this.#plan.floor.fromSpot(this.#plan.spotOf(event)));
      },
      onkeydown: (event) => {
        if (!(event.key in NUDGES)) return;
        event.preventDefault();
        nudge(NUDGES[event.key], event.shiftKey);
      },
    });
    return element;
  }
}
