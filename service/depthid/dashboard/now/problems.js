// Everything that needs someone's attention, each with the way to mend it.

import { withQuery } from "../core/api.js";
import { sentence } from "../core/text.js";
import { h, whenChanged } from "../ui/dom.js";
import { counted, listed } from "../ui/format.js";
import { icon } from "../ui/icons.js";

const MOST_NAMES = 4;

export const SETTINGS = {
  "--sensor-height": "height_m",
  "--tilt": "tilt_deg",
  "--rotate": "rotate_deg",
  "--roll": "roll_deg",
  "--intrinsics": "intrinsics",
  "--depth-scale": "depth_scale",
};

export function problemList({ site, isAdmin }, signal) {
  const element = h("div", { role: "status" });
  const show = whenChanged(element, problemNotices);
  let unnamed = [];
  const update = () => {
    const ofSensors = (site.sensors ?? []).flatMap((sensor) => [...outage(sensor), ...sensorProblems(sensor)]);
    show(site.isLost ? [] : [...ofSensors, ...alertProblems(site.alerting ?? {}), ...peopleProblems(unnamed)]);
  };
  site.watch(signal, update);
  return {
    element,
    showPeople(people) {
      unnamed = people.filter(({ unnamed_since }) => isAdmin && unnamed_since).map(({ name }) => name);
      update();
    },
  };
}

/** Each problem is [tone, text, link, address]. The worst come first. */
export function problemNotices(problems) {
  const item = ([tone, text, label, href]) =>
    h("li", { class: tone }, icon("blind"), h("p", {}, text, label && [" ", h("a", { href }, label)]));
  const sorted = problems.toSorted(([a], [b]) => (b === "bad") - (a === "bad"));
  return problems.length > 0 && h("ul", { class: "card problems", "aria-label": "Needs attention" }, sorted.map(item));
}

function outage({ name, status, reason }) {
  const text = `The sensor ${name} is down. ${sentence(reason ?? "it sends no frames")}`;
  return status === "down" ? [["bad", text, "Look", withQuery("#/live", { sensor: name })]] : [];
}

export function sensorProblems({ name, needs_review, placement_needs_review, warnings, over_limit }) {
  const knocked = `The sensor ${name} has been knocked since it was placed. People may be drawn in the wrong place, or counted twice.`;
  const moved = `The sensor ${name} has been moved. Its zones and ignored regions may be off.`;
  return [
    placement_needs_review && ["warn", knocked, "Check the plan", "#/plan"],
    needs_review && !placement_needs_review && ["warn", moved, "Review", withQuery("#/zones", { sensor: name })],
    ...warnings.map(({ message }) => ["warn", mountingAdvice(name, message)]),
    over_limit > 0 && ["warn", `More people are in view than ${name} is set to follow. Some are left out.`],
  ].filter(Boolean);
}

/** The service advises flags, which a site with a configuration file does not use. */
function mountingAdvice(name, message) {
  const keys = [...new Set(message.match(/--[a-z-]+/g))].map((flag) => SETTINGS[flag]).filter(Boolean);
  const where = keys.length ? ` In a configuration file, use ${listed(keys)} under [sensors.${name}].` : "";
  return `Check how ${name} is mounted. ${sentence(message)}${where}`;
}

function alertProblems({ undelivered, unjudged }) {
  const failing = `${counted(undelivered, "notification")} could not be delivered. depthid keeps trying.`;
  const blind = `${counted(unjudged, "rule")} cannot be judged just now, and may miss something.`;
  return [
    undelivered && ["bad", failing, "See alerts", "#/alerts"],
    unjudged && ["warn", blind, "See rules", "#/rules"],
  ].filter(Boolean);
}

function peopleProblems(names) {
  const who = names.length > MOST_NAMES ? `${names.length} people` : listed(names);
  const text = `${who} ${names.length > 1 ? "have" : "has"} not been named for days, while others went unnamed. New samples may be needed.`;
  return names.length ? [["warn", text, "See people", "#/people"]] : [];
}
