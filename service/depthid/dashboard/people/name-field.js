import { api } from "../core/api.js";
import { h, setChildren } from "../ui/dom.js";
import { field, nameInput } from "../ui/forms.js";
import { named } from "../ui/parts.js";

const CONSENT = "Body shape is biometric data. Enrol only someone who has agreed.";
const collator = new Intl.Collator("en", { sensitivity: "accent" });

/** Warns when the name is taken, since two people's samples under one name would pass each for the other. */
export function enrolmentName(name = "") {
  const input = nameInput(name);
  const hint = h("span", { role: "status" }, CONSENT);
  const enrolled = api.get("v1/people").catch(() => ({ people: [] })); // saving reports what is wrong

  async function check() {
    const { people } = await enrolled;
    const typed = input.value.trim().replace(/\s+/g, " ");
    const same = people.find((person) => collator.compare(person.name, typed) === 0);
    setChildren(
      hint,
      same ? h("strong", {}, named(same.name), " is already enrolled, and gains these samples.") : CONSENT,
    );
  }

  input.addEventListener("input", check);
  check();
  return field("Name", input, hint);
}
