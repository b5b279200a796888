import { api, withQuery } from "../core/api.js";
import { NO_ALARM } from "../core/words.js";
import { h } from "../ui/dom.js";
import { timeElement } from "../ui/format.js";
import { loaded, pagedTable } from "../ui/loading.js";
import { card, emptyState, hint, linkButton, named, pageHead, pill, row, table } from "../ui/parts.js";
import { armingCard } from "./arming.js";
import { acknowledgeButton, answerTo, followAlerts } from "./parts.js";

const PAGE = 25;
const MOST_OPEN = 200;
const HEADINGS = ["Time", "Alert", "Rule", ""];

export function alertsPage({ app, signal }) {
  const alertRow = (alert) =>
    row(
      timeElement(alert.time),
      describe(alert),
      named(alert.rule),
      alert.acknowledged ? answerTo(alert) : acknowledgeButton(app, [alert.id], "small"),
    );

  // "All" is those that are shown: one that is raised meanwhile must not be acknowledged unseen.
  const open = loaded(
    async () => (await api.get(withQuery("v1/alerts", { acknowledged: false, limit: MOST_OPEN }))).alerts,
    (alerts) => {
      const ids = alerts.map(({ id }) => id);
      const tools = ids.length > 1 && acknowledgeButton(app, ids, "small", `Acknowledge these ${ids.length}`);
      const none = emptyState(
        "No open alerts",
        "An alert is raised when a rule holds, and stays here until someone acknowledges it.",
        linkButton("See the rules", "#/rules", "small"),
      );
      return card("Open", { tools }, ids.length ? table(HEADINGS, h("tbody", {}, alerts.map(alertRow))) : none);
    },
  );
  const past = pagedTable({
    headings: HEADINGS,
    async loadPage(cursor) {
      const page = await api.get(withQuery("v1/alerts", { acknowledged: true, limit: PAGE, cursor }));
      return { items: page.alerts, next: page.next_cursor };
    },
    renderRow: alertRow,
    empty: h("div", { class: "padded" }, hint("None yet.")),
  });
  followAlerts(app.site, signal, () => Promise.all([open.reload(), past.refresh()]));
  app.site.on([], signal, past.reload);
  return h(
    "div",
    {},
    pageHead("Alerts", NO_ALARM),
    h("div", { class: "stack" }, open.element, armingCard(app, signal), card("Acknowledged", {}, past.element)),
  );
}

function describe({ id, text, acknowledged, later_named, deliveries }) {
  const words = [
    h("a", { href: `#/alerts/${id}` }, named(text)),
    later_named && [" Later named ", named(later_named), "."],
  ];
  const isFailing = deliveries.some(({ state }) => state === "failing");
  return h(
    "span",
    { class: `event ${acknowledged ? "" : "bad"}` },
    h("span", {}, words, " ", isFailing && pill("Not delivered", "bad")),
  );
}
