import { api, path } from "../core/api.js";
import { byName } from "../core/text.js";
import { ROLES } from "../core/words.js";
import { ask, askToRemove, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { dated, listed } from "../ui/format.js";
import { checkbox, field, fieldGroup, nameInput, numberInput, select } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { button, card, emptyState, hint, joined, pill } from "../ui/parts.js";

const ROLE_HELP =
  "Read-only looks and exports history. Staff look, acknowledge alerts, correct names and pause a sensor for a set time.";

export function tokenCard({ site, session }, signal, onChanged) {
  const hasExpired = ({ expires_at }) => Boolean(expires_at) && Date.parse(expires_at) < Date.now();
  const { element, reload } = loaded(
    async () =>
      (await api.get("v1/tokens")).tokens.sort(byName).map((token) => ({ ...token, isExpired: hasExpired(token) })),
    (tokens) =>
      tokens.length
        ? h("ul", { class: "rows" }, tokens.map(tokenRow))
        : emptyState("No tokens made yet", "Give each colleague their own, so that the audit trail says who did what."),
  );
  const changed = () => Promise.all([reload(), onChanged()]);
  site.keepFresh(signal, reload);

  function tokenRow({ name, role, created_at, expires_at, hidden_sensors, isExpired }) {
    const outcome =
      name === session.name ? "You signed in with it, and will be signed out." : "Its users are signed out.";
    const revoke = () =>
      askToRemove(
        `Revoke ${name}?`,
        `The token stops working at once. ${outcome}`,
        () => api.delete(path`v1/tokens/${name}`).then(changed),
        "Revoke",
      );
    const about = joined([
      ROLES[role],
      expires_at ? `${isExpired ? "expired" : "expires"} ${dated(expires_at)}` : `made ${dated(created_at)}`,
      hidden_sensors.length > 0 && `no pictures from ${listed(hidden_sensors)}`,
    ]);
    return h(
      "li",
      { class: "spread" },
      h("div", {}, h("div", { class: "titled" }, h("h3", {}, name), isExpired && pill("Expired", "warn")), hint(about)),
      button("Revoke", revoke, "small quiet risky", `Revoke ${name}`),
    );
  }

  const create = () =>
    ask("New token", {
      fields: [
        field("Name", nameInput(), "Shown in the audit trail, such as night-desk."),
        field("Role", select("role", Object.entries(ROLES)), ROLE_HELP),
        field("Expires after, in days", numberInput("days", null, { min: 1, step: 1, placeholder: "Never" })),
        site.sensors?.length > 0 &&
          fieldGroup(
            "Keep it from the pictures of",
            "checks",
            site.sensors.map(({ name }) => checkbox("hidden", name, { value: name })),
          ),
      ],
      submitLabel: "Create",
      async submit(values) {
        const { token } = await api.post("v1/tokens", {
          name: values.get("name"),
          role: values.get("role"),
          expires_in_days: Number(values.get("days")) || null,
          hidden_sensors: values.getAll("hidden"),
        });
        const output = h("input", { value: token, readonly: true, onfocus: () => output.select() });
        tell("Copy the token now", field("Token", output, "It is not shown again."));
        changed();
      },
    });

  return card("Access tokens", { tools: button("New token", create, "small") }, element);
}
