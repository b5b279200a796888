// Each sensor's room and place. Without `placing` and `alignment` they cannot be changed.

import { api, path } from "../core/api.js";
import { ask } from "../ui/dialog.js";
import { h, keyed } from "../ui/dom.js";
import { field } from "../ui/forms.js";
import { actions, button, card, hint, named, notice, pill } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";
import { noSensors } from "../views/sensor-choice.js";

export function sensorList(site, placing, alignment, signal) {
  const empty = noSensors();
  const list = h("ul", { class: "rows" });
  const keyOf = ({ name, revision, placement_needs_review }) =>
    [name, revision, placement_needs_review, site.sensors.length].join();
  const show = keyed(list, keyOf, (sensor) => ({ element: sensorRow(site, sensor, placing, alignment) }));
  site.watch(signal, () => {
    empty.hidden = site.sensors?.length !== 0;
    show(site.sensors ?? []);
  });
  return card("Sensors", {}, empty, list);
}

function sensorRow(site, sensor, placing, alignment) {
  const { name, room, placement, placement_needs_review, revision } = sensor;
  const change = (body) => api.patch(path`v1/sensors/${name}`, { ...body, revision }).finally(site.refresh);
  const nameRoom = () =>
    ask(`The room that ${name} sees`, {
      fields: field(
        "Room name",
        h("input", { name: "room", value: room, autocomplete: "off", dir: "auto" }),
        "Sensors with the same room name make one room. History shows the new name too.",
      ),
      submitLabel: "Save",
      submit: (values) => change({ room: values.get("room").trim() || null }),
    });
  const verb = placement ? "Move" : "Place";
  const buttons =
    placing &&
    actions(
      button(verb, () => placing.open(sensor), "small", `${verb} ${name}`),
      site.sensors.length > 1 &&
        button("By walking", () => alignment.offer(sensor), "small", `Place ${name} by walking`),
      button("Name room", nameRoom, "small quiet", `Name the room of ${name}`),
    );
  const confirm =
    placing &&
    button(
      "It is right",
      orToast(() => change({ placement })),
      "small",
    );
  return h(
    "li",
    { class: "stack tight" },
    h(
      "div",
      { class: "spread" },
      h("div", {}, h("h3", {}, named(room)), hint(`Sensor ${name}`)),
      placement ? pill("Placed", placement_needs_review ? "warn" : "good") : pill("Not placed", "plain"),
    ),
    placement_needs_review && notice("warn", "It has been knocked since it was placed. Place it again.", confirm),
    buttons,
  );
}
