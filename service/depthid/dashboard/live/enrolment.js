// Enrols someone who is picked in the live view. The service holds their views in memory until they are saved.

import { api, path } from "../core/api.js";
import { remember } from "../core/router.js";
import { every, serial, successiveSignals } from "../core/tasks.js";
import { reviewEnrolment } from "../people/review.js";
import { whoseSamples } from "../people/whose.js";
import { h, setChildren } from "../ui/dom.js";
import { actionForm } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { card, named, notice } from "../ui/parts.js";
import { orToast, toast } from "../ui/toast.js";
import { walkGuide } from "./guide.js";

const POLL_MS = 500;
const KEY = `depthid enrolment ${location.pathname}`;

let typedName = ""; // only in memory, since a browser's storage is out of erasure's reach

function explainAbsence(error) {
  throw error.status === 404 ? new Error("They have just left the view.") : error;
}

export class Enrolment {
  element = h("div");
  #site;
  #nextSignal;
  #guide = walkGuide();
  #progress = null;
  #intendedId = null;
  #isStarting = false;

  /** `intent` is "new" or a person's id, when the People page sent the operator here to pick someone. */
  constructor(site, intent, signal) {
    this.#site = site;
    this.#nextSignal = successiveSignals(signal);
    const poll = serial(() => this.#poll());
    if (this.#current) this.#showForm();
    else if (intent) this.#invite(intent);
    every(POLL_MS, signal, poll);
  }

  /** {id, personId}. The tab keeps it, so that a reload or a look at another page loses nothing. */
  get #current() {
    return JSON.parse(sessionStorage.getItem(KEY));
  }

  set #current(ids) {
    sessionStorage.setItem(KEY, JSON.stringify(ids));
  }

  get #address() {
    return path`v1/enrolments/${this.#current.id}`;
  }

  trackOn(sensorName) {
    return this.#progress?.sensor === sensorName ? this.#progress.track : null;
  }

  /** What picking this person would do, as a button's label; empty if nothing. */
  offerFor({ person }) {
    if (this.#current) return this.#progress?.in_view === false ? "Same person" : "";
    return person ? "Add samples" : "Enrol";
  }

  pick = orToast(async (identity) => {
    if (this.#isStarting || !this.offerFor(identity)) return;
    const target = { sensor: identity.sensor, track: identity.track };
    if (this.#current) return this.#update(await api.patch(this.#address, target).catch(explainAbsence));
    this.#isStarting = true;
    const progress = await api
      .post("v1/enrolments", target)
      .catch(explainAbsence)
      .finally(() => (this.#isStarting = false));
    typedName = "";
    this.#current = { id: progress.enrolment_id, personId: this.#intendedId ?? identity.person_id };
    this.#showForm();
    this.#update(progress);
    remember({ sensor: identity.sensor });
    this.element.querySelector("input:not([disabled]), button").focus();
  });

  #invite(intent) {
    const load = async () => {
      this.#intendedId = intent === "new" ? null : intent;
      if (!this.#intendedId) return "";
      const { people } = await api.get("v1/people");
      const person = people.find(({ person_id }) => person_id === intent);
      if (!person) this.#intendedId = null;
      return person?.name ?? "";
    };
    const prompt = (name) =>
      notice("", ["Pick ", name ? named(name) : "the person to enrol", " in the picture, or in the list below."]);
    const { element, reload } = loaded(load, prompt);
    this.#site.keepFresh(this.#nextSignal(), reload);
    setChildren(this.element, element);
  }

  #showForm() {
    const address = this.#address;
    const whose = whoseSamples(this.#site, this.#nextSignal(), {
      personId: this.#current.personId,
      name: typedName,
      onChange: ({ personId, name }) => {
        typedName = name;
        this.#current &&= { ...this.#current, personId };
      },
    });
    const form = actionForm({
      fields: [this.#guide.element, whose.element],
      submitLabel: "Review",
      submit: async () => {
        const preview = await api.post(`${address}/preview`, whose.value());
        const save = async (owner, leave_out) => {
          const outcome = await api.post(`${address}/finish`, { ...owner, leave_out });
          this.#close();
          return outcome;
        };
        reviewEnrolment(preview, whose.name(), save, { canLeaveOut: true });
      },
      cancelLabel: "Discard",
      cancel: orToast(async () => {
        this.#close();
        await api.delete(address);
      }),
    });
    setChildren(this.element, card("Enrolment", { look: "enrolment" }, form));
  }

  #update(progress) {
    if (this.#current?.id !== progress.enrolment_id) return;
    this.#guide.show((this.#progress = progress));
  }

  /** It goes on during the review, which the service would otherwise take for abandonment. */
  async #poll() {
    const id = this.#current?.id;
    if (!id) return;
    try {
      this.#update(await api.get(this.#address));
    } catch (error) {
      // Any other failure may pass, and the shell already reports a lost connection.
      const isSaving = document.querySelector("dialog [aria-busy]");
      if (error.status !== 404 || this.#current?.id !== id || isSaving) return;
      document.querySelector("dialog:has(.picked-samples)")?.close();
      this.#close();
      toast("The enrolment lapsed, and nothing was saved. Pick the person to start again.", "bad");
    }
  }

  #close() {
    this.#current = this.#progress = this.#intendedId = null;
    typedName = "";
    this.#nextSignal();
    if (this.element.contains(document.activeElement)) this.element.closest("main").focus({ preventScroll: true });
    setChildren(this.element);
  }
}
