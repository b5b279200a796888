// The newest alert that nobody has acknowledged, on every page.

import { h, whenChanged } from "../ui/dom.js";
import { roughMoment } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { actions, linkButton, named } from "../ui/parts.js";
import { acknowledgeButton } from "./parts.js";

export function alertBanner(app, signal) {
  const { site } = app;
  const element = h("div");
  const show = whenChanged(element, (alert) => alert && banner(alert, app));
  site.watch(signal, () => {
    const { id, rule, text, time } = site.newestAlert ?? {};
    show(id && { id, rule, text, time, others: site.alerting.open - 1 });
  });
  return element;
}

const banner = ({ id, rule, text, time, others }, app) =>
  h(
    "section",
    { class: "alert-banner", "aria-label": "Open alert" },
    icon("alerts"),
    h("p", {}, h("strong", {}, named(text)), " ", h("span", {}, named(rule), ` · ${roughMoment(time)}`)),
    actions(
      others > 0 && linkButton(`${others} more`, "#/alerts", "small"),
      linkButton("Look", `#/alerts/${id}`, "small"),
      acknowledgeButton(app, [id], "small solid"),
    ),
  );
