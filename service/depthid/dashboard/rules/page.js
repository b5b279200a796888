import { deliveryRow } from "../alerts/alert.js";
import { api, path } from "../core/api.js";
import { byName, sentence } from "../core/text.js";
import { NO_ALARM } from "../core/words.js";
import { ask, askToRemove, tell } from "../ui/dialog.js";
import { h, keyed } from "../ui/dom.js";
import { listed } from "../ui/format.js";
import { switchControl } from "../ui/forms.js";
import { loaded } from "../ui/loading.js";
import { actions, button, emptyState, hint, joined, linkButton, named, notice, pageHead } from "../ui/parts.js";
import { orToast } from "../ui/toast.js";

export function rulesPage({ app: { site, isAdmin }, signal }) {
  const list = h("ul", { class: "rows" });
  const empty = emptyState(
    "No rules yet",
    "A rule raises an alert: for a stranger at night, say, or for someone on the floor.",
  );
  const show = keyed(list, JSON.stringify, (rule) => ({ element: ruleRow(rule, isAdmin, reload) }));
  async function load() {
    const { rules } = await api.get("v1/rules");
    empty.hidden = rules.length > 0;
    show(rules.sort(byName));
  }
  const { element, reload } = loaded(load, () => h("div", { class: "card" }, empty, list));
  site.keepFresh(signal, reload);
  return h(
    "div",
    {},
    pageHead("Rules", NO_ALARM, isAdmin && linkButton("New rule", "#/rules/new", "primary")),
    element,
  );
}

function ruleRow({ id, name, enabled, description, notify, always, clip, cannot_judge }, isAdmin, onChanged) {
  const address = path`v1/rules/${id}`;
  const enable = orToast(async (isOn, input) => {
    input.checked = enabled; // until the service has agreed
    await api.patch(address, { enabled: isOn }).then(onChanged);
  });
  const remove = () =>
    askToRemove(`Remove ${name}?`, "The alerts that it has raised stay.", () => api.delete(address).then(onChanged));
  const about = joined([
    !enabled && "Switched off",
    notify.length ? `Tells ${listed(notify.map(({ service }) => service))}` : "Has no addresses to tell",
    always && "Also while disarmed",
    clip && "Keeps silhouettes",
  ]);
  const buttons = actions(
    button("Test", () => test(address, name), "small quiet", `Test ${name}`),
    h("a", { class: "button small quiet", href: `#/rules/${id}`, "aria-label": `Edit ${name}` }, "Edit"),
    button("Remove", remove, "small quiet risky", `Remove ${name}`),
    switchControl("", enabled, enable, `${name} is on`),
  );
  return h(
    "li",
    { class: `rule stack tight ${enabled ? "" : "off"}` },
    h(
      "div",
      { class: "spread wraps" },
      h("div", {}, h("h2", {}, named(name)), h("p", {}, named(description)), hint(about)),
      isAdmin && buttons,
    ),
    cannot_judge && notice("warn", [h("strong", {}, "It cannot be judged just now. "), sentence(cannot_judge)]),
  );
}

function test(address, name) {
  const item = ({ service, delivered, error }) =>
    deliveryRow(service, delivered ? ["Delivered", "good"] : ["Not delivered", "bad"], error && sentence(error));
  ask(`Test ${name}`, {
    fields: h("p", {}, "This sends a test message to each of the rule’s addresses. No alert is raised."),
    submitLabel: "Send",
    async submit() {
      const { deliveries } = await api.post(`${address}/test`);
      const nobody = notice("warn", "The rule has no addresses, so nobody was told.");
      tell("Test sent", deliveries.length ? h("ul", { class: "rows card" }, deliveries.map(item)) : nobody);
    },
  });
}
