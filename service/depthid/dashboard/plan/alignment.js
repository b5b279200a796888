// Places a sensor from someone's walk through the floor that it shares with another.

import { api, path } from "../core/api.js";
import { ORIGIN } from "../core/placement.js";
import { every, serial, successiveSignals } from "../core/tasks.js";
import { sentence } from "../core/text.js";
import { ask } from "../ui/dialog.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { actionForm, field, select } from "../ui/forms.js";
import { card } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

const POLL_MS = 1000;
const WALK =
  "Have one person walk about for half a minute where both sensors see them, in curves rather than in a line.";

export class Alignment {
  element = h("div");
  #site;
  #draw;
  #nextSignal;
  #latest = null;

  constructor(site, draw, signal) {
    this.#site = site;
    this.#draw = draw;
    this.#nextSignal = successiveSignals(signal);
  }

  get isRunning() {
    return this.#latest !== null;
  }

  /** Where saving would put them, by sensor. */
  get drafts() {
    const { sensor, reference, placement } = this.#latest ?? {};
    if (!placement) return {};
    return { [sensor]: placement, ...(this.#site.sensorNamed(reference)?.placement ? {} : { [reference]: ORIGIN }) };
  }

  offer({ name }) {
    const others = this.#site.sensors
      .filter((other) => other.name !== name)
      .sort((a, b) => !a.placement - !b.placement);
    const choices = others.map((other) => [other.name, other.placement ? other.name : `${other.name} (not placed)`]);
    ask(`Place ${name} by walking`, {
      fields: [h("p", {}, WALK), field("The other sensor", select("reference", choices), "It stays where it is.")],
      submitLabel: "Start",
      submit: async (values) =>
        this.#follow(await api.post("v1/alignments", { sensor: name, reference: values.get("reference") })),
    });
  }

  #follow(started) {
    const address = path`v1/alignments/${started.alignment_id}`;
    const signal = this.#nextSignal();
    const [state, seen] = [h("p", { class: "request", role: "status" }), h("p", { class: "hint" })];
    const show = (latest) => {
      if (signal.aborted) return;
      this.#latest = latest;
      const { placement, error_m, problem, seconds } = latest;
      setText(
        state,
        placement
          ? `Found, to within about ${Math.max(1, Math.round(100 * error_m))} cm. Walk on to refine it, or save.`
          : `Keep walking. ${sentence(problem ?? "nobody has been seen yet")}`,
      );
      setText(seen, `${WALK} ${Math.round(seconds)} s so far.`);
      this.#draw();
    };
    const close = () => {
      this.#nextSignal();
      this.#latest = null;
      setChildren(this.element);
      this.#draw();
    };
    // The service drops one that is left behind, so a failure to do so here does no harm.
    const drop = () => this.#latest && api.delete(address, { keepalive: true }).catch(() => {});
    const lapse = (error) =>
      error.status === 404 &&
      !signal.aborted &&
      !form.ariaBusy &&
      close(toast("The walk lapsed, and nothing was saved.", "bad"));
    const form = actionForm({
      fields: [state, seen],
      submitLabel: "Save",
      cancel: close,
      submit: async () => {
        await api.post(`${address}/finish`).then(this.#site.refresh);
        this.#latest = null;
        close();
        toast("Saved");
      },
    });
    signal.addEventListener("abort", drop);
    addEventListener("pagehide", drop, { signal });
    every(
      POLL_MS,
      signal,
      serial(() => api.get(address).then(show, lapse)),
    );
    setChildren(this.element, card(`Placing ${started.sensor} by walking`, { look: "editor" }, form));
    show(started);
    this.element.scrollIntoView({ block: "nearest" });
  }
}
