import { api, path } from "../core/api.js";
import { ask, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { dated } from "../ui/format.js";
import { field, nameInput, select } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { button, card, emptyState } from "../ui/parts.js";

const ROLES = { read: "Read-only", admin: "Admin", metrics: "Metrics only" };

export function tokenCard(session, onChanged) {
  const { element, reload } = loaded(
    () => api.get("v1/tokens"),
    ({ tokens }) =>
      tokens.length
        ? h("ul", { class: "rows" }, tokens.map(tokenRow))
        : emptyState("No tokens made yet", "Give each colleague their own, so that the audit trail says who did what."),
  );
  const changed = () => Promise.all([reload(), onChanged()]);

  function tokenRow({ name, role, created_at }) {
    const outcome =
      name === session.name ? "You signed in with it, and will be signed out." : "Its users are signed out.";
    const revoke = () =>
      ask(`Revoke ${name}?`, {
        fields: h("p", {}, `The token stops working at once. ${outcome}`),
        submitLabel: "Revoke",
        look: "danger",
        submit: () => api.delete(path`v1/tokens/${name}`).then(changed),
      });
    return h(
      "li",
      { class: "spread" },
      h("div", {}, h("h3", {}, name), h("p", { class: "hint" }, `${ROLES[role]} · made ${dated(created_at)}`)),
      button("Revoke", revoke, "small quiet risky", `Revoke ${name}`),
    );
  }

  const create = () =>
    ask("New token", {
      fields: [
        field("Name", nameInput(), "Shown in the audit trail, such as night-desk."),
        field("Role", select("role", Object.entries(ROLES))),
      ],
      submitLabel: "Create",
      async submit(values) {
        const { token } = await api.post("v1/tokens", Object.fromEntries(values));
        const output = h("input", { value: token, readonly: true, onfocus: () => output.select() });
        tell("Copy the token now", field("Token", output, "It is not shown again."));
        changed();
      },
    });

  return card("Access tokens", { tools: button("New token", create, "small") }, element);
}
