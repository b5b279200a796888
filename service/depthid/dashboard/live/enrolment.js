// Enrols someone who is picked in the live view. The service holds their views in memory until they are saved.

import { api, path } from "../core/api.js";
import { every, serial } from "../core/tasks.js";
import { reportEnrolment } from "../people/outcome.js";
import { enrolmentName } from "../people/name-field.js";
import { h, setChildren } from "../ui/dom.js";
import { actionForm } from "../ui/forms.js";
import { card, named, notice } from "../ui/parts.js";
import { orToast, toast } from "../ui/toast.js";
import { walkGuide } from "./guide.js";

const POLL_MS = 500;

function explainAbsence(error) {
  throw error.status === 404 ? new Error("They have just left the view.") : error;
}

export class Enrolment {
  element = h("div");
  #app;
  #guide = walkGuide();
  #intendedName = null;
  #isStarting = false;

  /** `intent` is "new" or a person's id, when the People page sent the operator here to pick someone. */
  constructor(app, intent, signal) {
    this.#app = app;
    if (this.#current) this.#showForm();
    else if (intent) orToast(() => this.#invite(intent))();
    every(
      POLL_MS,
      signal,
      serial(() => this.#poll()),
    );
  }

  /** {progress, name}. The app keeps it, so that a look at another page loses nothing. */
  get #current() {
    return this.#app.enrolment;
  }

  get #address() {
    return path`v1/enrolments/${this.#current.progress.enrolment_id}`;
  }

  trackOn(sensorName) {
    const progress = this.#current?.progress;
    return progress?.sensor === sensorName ? progress.track : null;
  }

  /** What picking this person would do, as a button's label; empty if nothing. */
  offerFor({ person }) {
    if (this.#current) return this.#current.progress.in_view ? "" : "Same person";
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
    this.#app.enrolment = { progress, name: this.#intendedName ?? identity.person ?? "" };
    this.#showForm();
    this.element.querySelector("input").focus();
  });

  async #invite(intent) {
    if (intent !== "new") this.#intendedName = (await api.get(path`v1/people/${intent}`)).name;
    const whom = this.#intendedName ? named(this.#intendedName) : "the person to enrol";
    if (!this.#current)
      setChildren(this.element, notice("", ["Pick ", whom, " in the picture, or in the list below."]));
  }

  #showForm() {
    const current = this.#current;
    const address = this.#address;
    const form = actionForm({
      fields: [this.#guide.element, enrolmentName(current.name)],
      submitLabel: "Save",
      submit: async (values) => {
        const outcome = await api.post(`${address}/finish`, { name: values.get("name") });
        this.#close();
        reportEnrolment(outcome);
      },
      cancelLabel: "Discard",
      cancel: orToast(async () => {
        this.#close();
        await api.delete(address);
      }),
    });
    form.addEventListener("input", ({ target }) => (current.name = target.value));
    setChildren(this.element, card("Enrolment", { look: "enrolment" }, form));
    this.#guide.show(current.progress);
  }

  #update(progress) {
    if (this.#current?.progress.enrolment_id !== progress.enrolment_id) return;
    this.#current.progress = progress;
    this.#guide.show(progress);
  }

  async #poll() {
    const current = this.#current;
    const isSaving = () => Boolean(this.element.querySelector("[aria-busy]"));
    if (!current || isSaving()) return;
    try {
      this.#update(await api.get(this.#address));
    } catch (error) {
      // Any other failure may pass, and the shell already reports a lost connection.
      if (error.status !== 404 || this.#current !== current || isSaving()) return;
      this.#close();
      toast("The enrolment lapsed, and nothing was saved. Pick the person to start again.", "bad");
    }
  }

  #close() {
    this.#app.enrolment = this.#intendedName = null;
    if (this.element.contains(document.activeElement)) this.element.closest("main").focus({ preventScroll: true });
    setChildren(this.element);
  }
}
