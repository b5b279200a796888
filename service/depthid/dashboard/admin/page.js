import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { card, downloadButton, facts, linkButton, pageHead } from "../ui/parts.js";
import { auditTrail } from "./audit.js";
import { tokenCard } from "./tokens.js";

export function adminPage({ app: { site, session }, signal }) {
  const audit = auditTrail();
  site.on([], signal, audit.reload);
  return h(
    "div",
    {},
    pageHead("Admin", "Who may use depthid, and what they have done."),
    h(
      "div",
      { class: "stack" },
      h("div", { class: "columns" }, tokenCard(session, audit.reload), serviceCard(session)),
      card("Audit trail", {}, audit.element),
    ),
  );
}

function serviceCard({ version, bundle, threshold, retention_days }) {
  const text = "A backup holds everyone’s samples and history. Erasing a person does not reach it.";
  return card(
    "This service",
    { tools: linkButton("API reference", "docs", "small quiet") },
    facts([
      ["Version", version],
      ["Model", bundle],
      ["Threshold", threshold.toFixed(2)],
      ["History kept", counted(retention_days, "day")],
    ]),
    h("div", { class: "padded spread" }, h("p", {}, text), downloadButton("Download a backup", "v1/backup")),
  );
}
