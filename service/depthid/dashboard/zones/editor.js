// The form that goes with a draft of a zone or an ignored region, and saves it.

import { api, path } from "../core/api.js";
import { h, setChildren } from "../ui/dom.js";
import { actionForm, field, nameInput } from "../ui/forms.js";
import { actions, button, card } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { FRAME_SPACE } from "../views/projection.js";
import { Board } from "./board.js";
import { Draft } from "./draft.js";

const KEYS = "Drag a corner to move it, or reach it with Tab and use the arrow keys.";

const CHANGED = "Someone else has changed or removed this region. Cancel, and look at it again.";

const samePolygon = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The API takes all of a sensor's regions at once, so start from the latest: someone else may have added one. */
export async function replaceRegion(site, sensorName, before, after) {
  const address = path`v1/sensors/${sensorName}`;
  try {
    const { ignored, revision } = await api.get(address);
    const kept = ignored.filter((polygon) => !samePolygon(polygon, before));
    if (before && kept.length === ignored.length) throw new Error(CHANGED);
    await api.patch(address, { ignored: after ? [...kept, after] : kept, revision });
  } finally {
    await site.refresh();
  }
}

export class Editor {
  element = h("div");
  draft = null;
  #original = null;
  #site;
  #sensorName;
  #floorBoards;
  #frameBoards;

  /** Without a sensor and its picture, zones are drawn on the site's plan. */
  constructor(site, plan, sensorName = null, picture = null) {
    this.#site = site;
    this.#sensorName = sensorName;
    this.#floorBoards = [plan, picture].filter(Boolean).map((surface) => new Board(surface, () => surface.floor));
    this.#frameBoards = picture && [new Board(picture, () => FRAME_SPACE)];
  }

  /** Whether the draft stands in for this saved polygon. */
  replaces(polygon) {
    return samePolygon(polygon, this.#original);
  }

  /** Without a zone, a new one. */
  editZone(zone) {
    const help = `Click each corner in turn on the floor plan${this.#sensorName ? ", or on the floor in the picture" : ""}.`;
    const title = zone ? "Edit zone" : "New zone";
    const name = field("Zone name", nameInput(zone?.name));
    this.#open(title, help, name, zone?.polygon_xy_m, this.#floorBoards, async (polygon_xy_m, values) => {
      const body = { sensor: this.#sensorName, name: values.get("name"), polygon_xy_m };
      const saving = zone
        ? api.put(path`v1/zones/${zone.zone_id}`, { ...body, revision: zone.revision })
        : api.post("v1/zones", body);
      await saving.finally(this.#site.refresh);
    });
  }

  editRegion(region) {
    const help = "Click each corner in turn on the picture, around what is to be ignored.";
    const title = region ? "Edit ignored region" : "New ignored region";
    const save = (polygon) => replaceRegion(this.#site, this.#sensorName, region, polygon);
    this.#open(title, help, null, region, this.#frameBoards, save);
  }

  #open(title, help, nameField, polygon, boards, save) {
    this.draft?.close();
    const opener = document.activeElement;
    const draft = (this.draft = new Draft(polygon ?? [], boards));
    this.#original = polygon ?? null;
    const close = () => {
      draft.close();
      this.draft = this.#original = null;
      setChildren(this.element);
      opener.focus({ preventScroll: true });
    };
    const tools = actions(
      button("Add corner", () => draft.grow()),
      button("Remove corner", () => draft.removeChosen()),
    );
    const form = actionForm({
      fields: [h("p", {}, `${help} ${KEYS}`), nameField, tools],
      submitLabel: "Save",
      cancel: close,
      async submit(values) {
        if (draft.corners.length < 3) throw new Error("Draw at least three corners first.");
        await save(
          draft.points.map((point) => point.map((part) => Number(part.toFixed(3)))),
          values,
        );
        close();
        toast("Saved");
      },
    });
    setChildren(this.element, card(title, { look: "editor" }, form));
    form.querySelector("input, button").focus();
    this.element.firstChild.scrollIntoView();
  }
}
