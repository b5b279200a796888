import { api, path } from "../core/api.js";
import { h, whenChanged } from "../ui/dom.js";
import { button, card, notice, pageHead } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";
import { followSensor } from "../views/feed.js";
import { Picture } from "../views/picture.js";
import { BESIDE_PICTURE, Plan } from "../views/plan.js";
import { liveScene } from "../views/scenes.js";
import { sensorChoice } from "../views/sensor-choice.js";
import { Editor } from "./editor.js";
import { regionList, zoneList } from "./lists.js";

export function zonesPage(route) {
  return h(
    "div",
    {},
    pageHead("Zones", [
      "Name parts of one sensor’s floor, and leave parts of its picture out. Zones that span sensors go on the ",
      h("a", { href: "#/plan" }, "plan"),
      ".",
    ]),
    sensorChoice(route, (sensor, signal) => sensorZones(route.app, sensor, signal)),
  );
}

function sensorZones(app, sensor, signal) {
  const { site, isAdmin } = app;
  const picture = new Picture();
  const plan = new Plan("Floor plan", BESIDE_PICTURE);
  const editor = isAdmin ? new Editor(site, plan, sensor.name, picture) : null;
  const review = h("div", { role: "status" });
  const showReview = whenChanged(review, (isDue) => isDue && reviewNotice(sensor.name, isAdmin));
  const drawZone = editor && button("Draw a zone", () => editor.editZone(), "small primary");
  const drawRegion = editor && button("Ignore a region", () => editor.editRegion(), "small");
  const isShown = (polygon) => !editor?.replaces(polygon);

  followSensor(app, sensor, signal, (view) => {
    const zones = site.zonesOf(sensor.name).filter(({ polygon_xy_m }) => isShown(polygon_xy_m));
    picture.show(view, { zones, ignored: view.sensor.ignored.filter(isShown) });
    plan.show({ ...liveScene(site, view), zones }, { blind: view.blind, still: Boolean(editor?.draft) });
    editor?.draft?.redraw();
    showReview(view.sensor.needs_review);
  });

  return h(
    "div",
    { class: "stack" },
    review,
    editor?.element,
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        { class: "stack" },
        card("Floor plan", { tools: drawZone }, plan.element),
        zoneList(site, sensor.name, editor, signal),
      ),
      h(
        "div",
        { class: "stack" },
        card("Picture", { tools: drawRegion }, picture.element),
        regionList(site, sensor.name, editor, signal),
      ),
    ),
  );
}

function reviewNotice(sensorName, isAdmin) {
  const confirm = orToast(() => api.patch(path`v1/sensors/${sensorName}`, { needs_review: false }));
  const text = "This sensor has been moved. Check that each zone and ignored region still lies where it should.";
  return notice("warn", text, isAdmin && button("Mark as reviewed", confirm));
}
