// What all pages know of the site: its sensors, zones and occupancy, and whether the service can be reached.

import { api } from "./api.js";
import { keepOpen } from "./socket.js";
import { every, serial } from "./tasks.js";

const POLL_MS = 2000; // not every change is an event: another operator's edits are not
const PATIENCE_MS = 10000;

export class Site extends EventTarget {
  sensors = null; // until the first answer
  zones = [];
  occupancy = null;
  storageError = null;
  isLost = false;

  constructor(signal) {
    super();
    keepOpen("v1/events", { signal, onMessage: (message) => this.#hear(message), onLost: this.refresh });
    every(POLL_MS, signal, () => document.hidden || this.refresh());
    document.addEventListener("visibilitychange", this.refresh, { signal });
    this.refresh();
  }

  refresh = serial(async () => {
    const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
    try {
      const answers = ["identities", "zones", "occupancy"].map((part) => api.get(`v1/${part}`, options));
      const [{ sensors, storage_error }, { zones }, occupancy] = await Promise.all(answers);
      Object.assign(this, { sensors, zones, occupancy, storageError: storage_error, isLost: false });
    } catch {
      this.isLost = true;
    }
    this.dispatchEvent(new Event("change"));
  });

  /** Calls `listener` now and after each refresh. */
  watch(signal, listener) {
    this.addEventListener("change", listener, { signal });
    listener();
  }

  /** Calls `listener` for each event of these types, and for each snapshot, which follows a gap or an erasure. */
  on(types, signal, listener) {
    for (const type of ["snapshot", ...types]) this.addEventListener(type, listener, { signal });
  }

  zonesOf(sensorName) {
    return this.zones.filter((zone) => zone.sensor === sensorName);
  }

  #hear({ type }) {
    this.dispatchEvent(new Event(type));
    if (!document.hidden) this.refresh();
  }
}
