// One sensor's live stream, turned into what the picture, the plan and the lists show.

import { path } from "../core/api.js";
import { keepOpen } from "../core/socket.js";
import { successiveSignals } from "../core/tasks.js";
import { sentence } from "../core/text.js";
import { roughMoment } from "../ui/format.js";
import { labelled } from "./labels.js";

const SILENCE_MS = 4000; // the service speaks at least once a second

const CONNECTING = { title: "Connecting…", text: "Waiting for the first picture.", icon: "live" };
const LOST = { title: "No connection", text: "The picture comes back by itself when it can.", icon: "blind" };
const PRIVATE = { title: "Private", text: "Your token may not see this sensor’s pictures.", icon: "hidden" };
const NOT_SEEING = {
  starting: () => ({ title: "Sensor starting", text: "It has sent no frame yet.", icon: "live" }),
  paused: ({ paused_until }) => ({
    title: "Sensor paused",
    text: `Nobody is followed or named until ${paused_until ? roughMoment(paused_until) : "it is resumed"}.`,
    icon: "paused",
  }),
  down: ({ reason }) => ({ title: "Sensor down", text: sentence(reason ?? "it sends no frames"), icon: "blind" }),
};

const refused = (reason) => ({ title: "Pictures refused", text: sentence(reason), icon: "blind" });

/**
 * Calls `show({sensor, people, frame, blind})` now and as messages come. While the view is not live, `blind` says why, `frame`
 * is null and `people` are the last who were seen. A hidden tab asks for no pictures.
 */
export function followSensor({ site, session }, sensor, signal, show) {
  if (session.hidden_sensors.includes(sensor.name)) {
    const showPrivate = () =>
      show({ sensor: site.sensorNamed(sensor.name) ?? sensor, people: [], frame: null, blind: PRIVATE });
    return site.watch(signal, showPrivate);
  }
  const nextSignal = successiveSignals(signal);
  let view = { sensor, people: [], frame: null };
  let request;

  // A slow device skips to the latest view, rather than falling ever further behind.
  function present(latest) {
    view = latest;
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => show(view));
  }

  const goBlind = (blind) => present({ ...view, frame: null, blind });

  function onMessage(message) {
    const whyNot = NOT_SEEING[message.sensor.status]?.(message.sensor);
    const frame = whyNot ? null : message.type === "frame" ? message : view.frame;
    const blind = whyNot ?? (frame ? null : CONNECTING);
    present({ sensor: message.sensor, people: message.identities.map(labelled), frame, blind });
  }

  function connect() {
    const onLost = (refusal) => goBlind(refusal ? refused(refusal) : LOST);
    const options = { signal: nextSignal(), onMessage, onLost, silenceMs: SILENCE_MS };
    goBlind(CONNECTING);
    if (!document.hidden) keepOpen(path`v1/sensors/${sensor.name}/live`, options);
  }

  document.addEventListener("visibilitychange", connect, { signal });
  connect();
  show(view);
}
