// One sensor's live stream, turned into what the picture, the plan and the lists show.

import { path } from "../core/api.js";
import { keepOpen } from "../core/socket.js";
import { successiveSignals } from "../core/tasks.js";
import { sentence } from "../core/text.js";
import { initialOf, tintOf } from "../ui/colours.js";

const SILENCE_MS = 8000; // the service speaks at least once a second
const MOST_LAG_MS = 5000;

const CONNECTING = { title: "Connecting…", text: "Waiting for the first picture.", icon: "live" };
const LOST = { title: "No connection", text: "The picture comes back by itself when it can.", icon: "blind" };
const NOT_SEEING = {
  starting: () => ({ title: "Sensor starting", text: "It has sent no frame yet.", icon: "live" }),
  paused: () => ({ title: "Sensor paused", text: "Nobody is followed or named until it is resumed.", icon: "paused" }),
  down: ({ reason }) => ({ title: "Sensor down", text: sentence(reason ?? "it sends no frames"), icon: "blind" }),
};

/**
 * Calls `show({sensor, people, frame, blind})` now and as messages come. While the view is not live, `blind` says why, `frame`
 * is null and `people` are the last who were seen. A hidden tab asks for no pictures.
 */
export function followSensor(sensor, signal, show) {
  const describe = describer();
  const nextSignal = successiveSignals(signal);
  let view = { sensor, people: [], frame: null };
  let request;
  let leastDelayMs; // of this connection's messages, the difference between the two clocks included

  // A slow device skips to the latest view, rather than falling ever further behind.
  function present(latest) {
    view = latest;
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => show(view));
  }

  const goBlind = (blind) => present({ ...view, frame: null, blind });

  function onMessage(message) {
    const delayMs = performance.now() - Date.parse(message.time);
    leastDelayMs = Math.min(leastDelayMs, delayMs);
    // On a slow link old pictures queue up, and would pass for live. A new connection drops them.
    if (delayMs - leastDelayMs > MOST_LAG_MS) return connect();
    const whyNot = NOT_SEEING[message.sensor.status]?.(message.sensor);
    const frame = whyNot ? null : message.type === "frame" ? message : view.frame;
    const blind = whyNot ?? (frame ? null : CONNECTING);
    present({ sensor: message.sensor, people: describe(message.identities), frame, blind });
  }

  function connect() {
    const options = { signal: nextSignal(), onMessage, onLost: () => goBlind(LOST), silenceMs: SILENCE_MS };
    leastDelayMs = Infinity;
    goBlind(CONNECTING);
    if (!document.hidden) keepOpen(path`v1/sensors/${sensor.name}/live`, options);
  }

  document.addEventListener("visibilitychange", connect, { signal });
  connect();
  show(view);
}

/** Adds `label`, `badge` and `tint` to identities. Track ids are long, so the unnamed get the lowest free number. */
function describer() {
  const numbers = new Map();
  return (identities) => {
    const unnamed = identities.filter(({ person }) => !person).map(({ track }) => track);
    for (const track of numbers.keys()) if (!unnamed.includes(track)) numbers.delete(track);
    for (const track of unnamed.filter((track) => !numbers.has(track))) {
      const taken = new Set(numbers.values());
      let number = 1;
      while (taken.has(number)) number += 1;
      numbers.set(track, number);
    }
    return identities.map((identity) => {
      const { person, person_id, state, track } = identity;
      if (person) return { ...identity, label: person, badge: initialOf(person), tint: tintOf(person_id) };
      const badge = `${numbers.get(track)}`;
      const label = `${state === "unknown" ? "Unknown" : "Undecided"} ${badge}`;
      return { ...identity, label, badge, tint: `tint-${state}` };
    });
  };
}
