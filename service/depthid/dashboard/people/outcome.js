import { sentence } from "../core/text.js";
import { tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { notice } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** Warnings need reading, so they get a dialog. */
export function reportEnrolment({ person, created, sample_ids, warnings }) {
  let title = created ? `${person} is enrolled` : `${counted(sample_ids.length, "sample")} added to ${person}`;
  if (!sample_ids.length) title = `${person} already has these samples`;
  if (!warnings.length) return toast(title);
  const advice = warnings.map(({ message }) => notice("warn", sentence(message)));
  tell(title, h("p", {}, "The samples are kept, but recognition may be poor:"), advice);
}
