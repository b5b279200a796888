// What all pages know of the site: who is where, the plan, open alerts, and whether the service can be reached.

import { api, otherTabs, sessionEvents } from "./api.js";
import { keepOpen } from "./socket.js";
import { every, serial } from "./tasks.js";
import { byText } from "./text.js";

const POLL_MS = 2000; // not every change is an event: another operator's edits are not
const LIST_POLL_MS = 4000;
const SILENCE_MS = 3000; // the stream speaks at least once a second
const PATIENCE_MS = 10000;

export class Site extends EventTarget {
  sensors = null; // until the first answer
  subjects = [];
  occupancy = null;
  zones = [];
  picture = null; // of the floor plan
  alerting = null;
  newestAlert = null; // of those that are open
  storageError = null;
  fault = null; // why the service, though it is there, could not answer
  refusal = null; // why it will not open the stream
  isLost = false;
  #session;
  #signal;
  #isStreaming = false;
  #watchdog;

  constructor(session, signal) {
    super();
    this.#session = session;
    this.#signal = signal;
    keepOpen("v1/events?subjects=true", {
      signal,
      silenceMs: SILENCE_MS,
      onMessage: (message) => this.#hear(message),
      onLost: (refusal) => {
        Object.assign(this, { refusal });
        this.#isStreaming = false;
        this.refresh();
      },
    });
    every(POLL_MS, signal, this.refresh);
    otherTabs.addEventListener("message", this.refresh, { signal });
    document.addEventListener("visibilitychange", this.refresh, { signal });
    this.#awaitNews();
    this.refresh();
  }

  refresh = serial(async () => {
    if (this.#signal.aborted) return;
    const options = { signal: AbortSignal.any([this.#signal, AbortSignal.timeout(PATIENCE_MS)]) };
    const get = (address) => api.get(address, options);
    try {
      const session = await get("session");
      if (["name", "role"].some((key) => session[key] !== this.#session[key])) {
        return sessionEvents.dispatchEvent(new CustomEvent("replaced", { detail: session }));
      }
      // The stream brings the last two, unless a proxy does not let it through.
      const parts = ["plan", "identities", "alerting", ...(this.#isStreaming ? [] : ["subjects", "occupancy"])];
      const [plan, { storage_error }, alerting, now, occupancy] = await Promise.all(
        parts.map((each) => get(`v1/${each}`)),
      );
      const newestAlert = alerting.open ? (await get("v1/alerts?acknowledged=false&limit=1")).alerts[0] : null;
      Object.assign(this, plan, { alerting, newestAlert, storageError: storage_error, fault: null });
      if (now) this.#take({ ...now, occupancy });
    } catch (error) {
      if (this.#isStreaming) this.fault = error.status ? error.message : null;
      else this.isLost = true;
    }
    this.#announce();
  });

  /** Calls `listener` now and whenever anything may have changed, which is several times a second while people move. */
  watch(signal, listener) {
    this.addEventListener("change", listener, { signal });
    listener();
  }

  whenLostOrFound(signal, listener) {
    let wasLost = this.isLost;
    this.watch(signal, () => wasLost !== (wasLost = this.isLost) && listener());
  }

  /** Calls `listener` for each event of these types, and for each snapshot, which follows a gap or a correction. */
  on(types, signal, listener) {
    for (const type of ["snapshot", ...types]) this.addEventListener(type, () => listener(), { signal });
  }

  /** For what other operators may change: reloads it every few seconds while it can be seen, and on `on`'s occasions. */
  keepFresh(signal, reload, { types = [], intervalMs = LIST_POLL_MS } = {}) {
    const ifSeen = () => document.hidden || reload();
    every(intervalMs, signal, ifSeen);
    document.addEventListener("visibilitychange", ifSeen, { signal });
    this.on(types, signal, reload);
  }

  sensorNamed(name) {
    return this.sensors?.find((sensor) => sensor.name === name);
  }

  /** The zones that are drawn on this sensor's floor or, without one, on the plan. */
  zonesOf(sensorName = "") {
    return this.zones.filter((zone) => zone.sensor === sensorName);
  }

  get rooms() {
    return [...new Set((this.sensors ?? []).map(({ room }) => room))].sort(byText);
  }

  #hear(message) {
    this.dispatchEvent(new Event(message.type));
    if (!message.subjects) return;
    this.#isStreaming = true;
    this.refusal = null;
    this.sensors = message.sensors;
    this.#take(message);
    this.#announce();
    if (message.type === "snapshot") this.refresh();
  }

  #take({ subjects, occupancy }) {
    Object.assign(this, { subjects, occupancy, isLost: false });
    this.#awaitNews();
  }

  /** A frozen server keeps its connections open, so only its silence gives it away. */
  #awaitNews() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => {
      this.isLost = true;
      this.#announce();
    }, SILENCE_MS);
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}
