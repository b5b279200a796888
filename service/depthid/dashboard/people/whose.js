// Whose the new samples are: someone who is enrolled, or a name that is typed.

import { api } from "../core/api.js";
import { avatar } from "../ui/colours.js";
import { h, whenChanged } from "../ui/dom.js";
import { field, nameInput } from "../ui/forms.js";
import { button, hint, named } from "../ui/parts.js";

const CONSENT = "Body shape is biometric data. Enrol only someone who has agreed.";
const ERASED = "The person who was chosen has been erased. Enrol them again only if they agree.";
const collator = new Intl.Collator("en", { sensitivity: "accent" });

/**
 * Someone enrolled is held by id, so that a renaming or an erasure elsewhere cannot make a second person of them.
 * It warns when a typed name is taken, since two people's samples under one name would pass each for the other.
 */
export function whoseSamples(site, signal, { personId = null, name = "", onChange = () => {} }) {
  let people = [];
  let wasErased = false;
  const input = nameInput(name);
  const [chosen, advice] = [h("div"), h("span", { role: "status" })];
  const typing = field("Name", input, advice);
  const showChosen = whenChanged(chosen, (person) => person && chosenPerson(...person, typeInstead));
  const showAdvice = whenChanged(advice, ({ taken, wasErased }) =>
    taken
      ? h("strong", {}, named(taken), " is already enrolled, and gains these samples.")
      : wasErased
        ? h("strong", {}, ERASED)
        : CONSENT,
  );
  const chosenName = () => people.find(({ person_id }) => person_id === personId)?.name;

  function show() {
    const typed = input.value.trim().replace(/\s+/g, " ");
    typing.hidden = input.disabled = Boolean(personId);
    showChosen(chosenName() && [personId, chosenName()]);
    showAdvice({ taken: people.find((person) => collator.compare(person.name, typed) === 0)?.name, wasErased });
    onChange({ personId, name: input.value });
  }

  function typeInstead() {
    personId = null;
    show();
    input.focus();
  }

  async function load() {
    const answer = await api.get("v1/people").catch(() => null); // saving reports what is wrong
    if (!answer || signal.aborted) return;
    ({ people } = answer);
    if (personId && !chosenName()) [personId, wasErased] = [null, true];
    show();
  }

  input.addEventListener("input", show);
  site.keepFresh(signal, load);
  show();
  load();
  return {
    element: [chosen, typing],
    value: () => (personId ? { person_id: personId } : { name: input.value }),
    name: () => chosenName() ?? input.value.trim(),
  };
}

const chosenPerson = (personId, name, onOther) =>
  h(
    "div",
    { class: "who" },
    avatar(personId, name),
    h("div", {}, hint("Adding samples to"), h("strong", {}, named(name))),
    button("Someone else", onOther, "small quiet"),
  );
