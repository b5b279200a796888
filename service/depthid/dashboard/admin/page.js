import { h } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { counted } from "../ui/format.js";
import { card, facts, linkButton, pageHead } from "../ui/parts.js";
import { auditTrail } from "./audit.js";
import { tokenCard } from "./tokens.js";

export function adminPage({ app, signal }) {
  const { site, session } = app;
  const audit = auditTrail();
  site.on([], signal, audit.reload);
  site.keepFresh(signal, audit.refresh);
  return h(
    "div",
    {},
    pageHead("Admin", "Who may use depthid, and what they have done."),
    h(
      "div",
      { class: "stack" },
      h("div", { class: "columns" }, tokenCard(app, signal, audit.reload), serviceCard(session)),
      card("Audit trail", {}, audit.element),
    ),
  );
}

function serviceCard({ version, bundle, retention_days }) {
  const text = "A backup holds everyone’s samples and history. Erasing a person does not reach one that you download.";
  return card(
    "This service",
    { tools: linkButton("API reference", "docs", "small quiet") },
    facts([
      ["Version", version],
      ["Model", bundle],
      ["History kept", counted(retention_days, "day")],
    ]),
    h(
      "div",
      { class: "padded spread" },
      h("p", {}, text),
      downloadButton("Download a backup", () => "v1/backup"),
    ),
  );
}
