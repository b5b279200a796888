// What happened: one alert, with the way that its subject came, its clip, and who was told.

import { api, path } from "../core/api.js";
import { sentence } from "../core/text.js";
import { NO_ALARM } from "../core/words.js";
import { h, whenChanged } from "../ui/dom.js";
import { counted, moment, roughMoment } from "../ui/format.js";
import { loaded } from "../ui/loading.js";
import { backLink, card, facts, hint, joined, named, pageHead, personLink, pill } from "../ui/parts.js";
import { clipCard } from "./clip.js";
import { acknowledgeButton, answerTo, followAlerts } from "./parts.js";
import { pathCard } from "./path.js";

const DELIVERY = {
  waiting: ["Sending", "warn"],
  failing: ["Not delivered", "bad"],
  delivered: ["Delivered", "good"],
  cancelled: ["Not sent", "plain"],
};

export function alertPage({ app, id, signal }) {
  const address = path`v1/alerts/${id}`;
  const trail = pathCard(app.site, signal);
  const [head, about, clip] = [h("div"), h("div", { class: "stack" }), h("div")];
  const showHead = whenChanged(head, ({ id, text, rule, time, acknowledged }) =>
    pageHead(
      named(text),
      joined([named(rule), moment(time)]),
      !acknowledged && acknowledgeButton(app, [id], "primary"),
    ),
  );
  const showAbout = whenChanged(about, (alert) => [factsCard(alert), deliveriesCard(alert.deliveries), hint(NO_ALARM)]);
  const showClip = whenChanged(clip, (hasClip) => hasClip && clipCard(`${address}/clip`, signal));

  async function load() {
    const { path: steps, ...alert } = await api.get(address);
    showHead(alert);
    showAbout(alert);
    showClip(alert.has_clip);
    trail.show(alert, steps);
  }

  // The parts are kept up to date in place, so that a clip plays on.
  const { element, reload } = loaded(load, () => [
    head,
    h("div", { class: "with-aside" }, trail.element, h("div", { class: "stack" }, clip, about)),
  ]);
  followAlerts(app.site, signal, reload);
  return h("div", {}, backLink("All alerts", "#/alerts"), element);
}

function factsCard(alert) {
  const { person, person_id, later_named, room, zone, began, repeats } = alert;
  const pairs = [
    ["State", answerTo(alert)],
    person && ["Who", personLink(person_id, person)],
    later_named && ["Later named", named(later_named)],
    (room || zone) && ["Where", joined([room && named(room), zone && named(zone)])],
    ["Since", moment(began)],
    repeats && ["Repeated", counted(repeats, "time")],
  ];
  return card("What happened", { look: "listed" }, facts(pairs.filter(Boolean)));
}

export const deliveryRow = (service, [text, tone], ...words) =>
  h("li", {}, h("div", { class: "spread" }, h("h3", {}, service), pill(text, tone)), hint(words));

function deliveriesCard(deliveries) {
  const item = ({ service, state, failures, error, delivered_at }) =>
    deliveryRow(
      service,
      DELIVERY[state],
      state === "failing"
        ? `${sentence(error ?? "it failed")} Tried ${counted(failures, "time")}, and still trying.`
        : delivered_at && roughMoment(delivered_at),
    );
  const nobody = h("div", { class: "padded" }, hint("Nobody: the rule had no addresses."));
  return card("Who was told", {}, deliveries.length ? h("ul", { class: "rows" }, deliveries.map(item)) : nobody);
}
