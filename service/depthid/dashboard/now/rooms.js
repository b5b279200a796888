// How many are in each room, and the button that gives a room its privacy.

import { withQuery } from "../core/api.js";
import { pauseSensors, resumeSensors } from "../live/pausing.js";
import { h, keyed, setText } from "../ui/dom.js";
import { people, roughMoment } from "../ui/format.js";
import { button, named } from "../ui/parts.js";
import { STATUS } from "../views/sensor-choice.js";

export function roomList(app, signal) {
  const { site } = app;
  const list = h("ul", { class: "room-tiles", "aria-label": "Rooms" });
  const show = keyed(
    list,
    ({ room }) => room,
    ({ room }) => roomTile(app, room),
  );
  site.watch(signal, () =>
    show(
      site.rooms.map((room) => ({
        room,
        sensors: site.sensors.filter((sensor) => sensor.room === room),
        counts: site.occupancy?.rooms.find((each) => each.room === room),
      })),
    ),
  );
  return list;
}

function roomTile(app, room) {
  let sensors;
  const isPaused = () => sensors.every(({ paused }) => paused);
  const link = h("a", {}, named(room));
  const state = h("p");
  const toggle = button(
    "",
    () => (isPaused() ? resumeSensors(app, sensors) : pauseSensors(app, room, sensors)),
    "small quiet",
  );
  const element = h("li", {}, h("div", {}, h("h3", {}, link), state), app.isStaff && toggle);

  function update({ counts, ...latest }) {
    ({ sensors } = latest);
    const blind = sensors.find(({ status }) => status !== "up");
    const isKnown = !app.site.isLost && !blind && Number.isInteger(counts?.count);
    element.className = `card spread ${isKnown ? "" : "hatched"}`;
    link.href = withQuery("#/live", { sensor: sensors[0].name });
    setText(
      state,
      isKnown ? (counts.count ? people(counts.count) : "Empty") : app.site.isLost ? "Cannot tell" : whyBlind(blind),
    );
    setText(toggle, isPaused() ? "Resume" : "Pause");
    toggle.ariaLabel = `${toggle.textContent} ${room}`;
    toggle.hidden = isPaused() && !app.isAdmin && sensors.some(({ paused_until }) => !paused_until);
  }

  return { element, update };
}

function whyBlind(sensor) {
  if (!sensor) return "Cannot tell";
  const until = sensor.status === "paused" && sensor.paused_until;
  return until ? `Paused until ${roughMoment(until)}` : `Sensor ${STATUS[sensor.status].text.toLowerCase()}`;
}
