// Lays the site out: the floor plan's picture, where each sensor stands, and zones that span sensors.

import { h } from "../ui/dom.js";
import { button, card, pageHead } from "../ui/parts.js";
import { labelled } from "../views/labels.js";
import { Plan } from "../views/plan.js";
import { planScene } from "../views/scenes.js";
import { Editor } from "../zones/editor.js";
import { zoneList } from "../zones/lists.js";
import { Alignment } from "./alignment.js";
import { pictureCard } from "./picture.js";
import { Placing } from "./placing.js";
import { sensorList } from "./sensors.js";

const ROOM_TO_MOVE_M = 1;
const BARE_MARGIN_M = 2.5; // without a picture, the next room needs somewhere to go

export function planPage({ app, signal }) {
  const { site, isAdmin } = app;
  const plan = new Plan();
  const editor = isAdmin ? new Editor(site, plan) : null;
  const placing = isAdmin ? new Placing(site, plan, draw) : null;
  const alignment = isAdmin ? new Alignment(site, draw, signal) : null;

  function draw() {
    if (!site.sensors) return;
    const drafts = { ...placing?.drafts, ...alignment?.drafts };
    const sensors = site.sensors.map((sensor) =>
      sensor.name in drafts ? { ...sensor, placement: drafts[sensor.name], isChosen: true } : sensor,
    );
    const scene = planScene(site, site.isLost ? [] : site.subjects.map(labelled), sensors);
    const zones = scene.zones.filter(({ polygon_xy_m }) => !editor?.replaces(polygon_xy_m));
    const still = Boolean(editor?.draft) || placing?.isDragging;
    plan.show({ ...scene, zones }, { still, marginM: site.picture ? ROOM_TO_MOVE_M : BARE_MARGIN_M });
    editor?.draft?.redraw();
    placing?.showHandles(editor.draft || alignment.isRunning ? [] : scene.sensors);
  }

  site.watch(signal, draw);
  const drawZone = editor && button("Draw a zone", () => draw(editor.editZone()), "small");
  const help =
    isAdmin &&
    h(
      "p",
      { class: "hint caption" },
      "Drag a sensor to move it, and the arrow before it to turn it. People move with it, which shows whether it is right.",
    );
  return h(
    "div",
    {},
    pageHead(
      "Plan",
      "Place the sensors on one plan, so that each person is counted once and keeps their name from room to room.",
    ),
    h(
      "div",
      { class: "with-aside layout" },
      h(
        "div",
        { class: "stack" },
        card("Floor plan", { look: "site" }, plan.element, help),
        editor?.element,
        placing?.element,
        alignment?.element,
      ),
      h(
        "div",
        { class: "stack tools" },
        pictureCard(app, signal),
        sensorList(site, placing, alignment, signal),
        zoneList(site, "", editor, signal, drawZone),
      ),
    ),
  );
}
