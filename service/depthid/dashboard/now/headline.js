// The answer in one line. It says that nobody is here only while every sensor sees.

import { api } from "../core/api.js";
import { h, whenChanged } from "../ui/dom.js";
import { listed, people } from "../ui/format.js";
import { pageHead, pill } from "../ui/parts.js";

const CANNOT_TELL = "Cannot tell who is here";

// "Armed" would be false comfort on a site that has no rule.
const WATCH = {
  true: ["Armed", "good", "#/alerts"],
  false: ["Disarmed", "warn", "#/alerts"],
  none: ["No alert rules", "plain", "#/rules"],
};

export function headline(site, signal) {
  const element = h("div", { class: "headline" }, pageHead("Now", "Loading…"));
  const show = whenChanged(element, ({ title, text, watch }) => pageHead(title, text, watch && watchPill(...watch)));
  let hasRules;

  function update() {
    if (site.isLost) return show({ title: CANNOT_TELL, text: "depthid cannot be reached." });
    const watch = site.alerting && hasRules !== undefined && WATCH[hasRules ? site.alerting.armed : "none"];
    if (site.sensors) show({ ...describe(site), watch });
  }

  async function loadRules() {
    const answer = await api.get("v1/rules").catch(() => null); // the shell reports what is wrong
    hasRules = answer?.rules.some(({ enabled }) => enabled);
    update();
  }

  site.watch(signal, update);
  site.keepFresh(signal, loadRules, { intervalMs: 30000 });
  loadRules();
  return element;
}

const watchPill = (text, tone, href) => h("a", { href }, pill(text, tone));

function describe({ sensors, occupancy: { count, in_view, unknown } }) {
  if (!sensors.length) return { title: CANNOT_TELL, text: "There is no sensor." };
  const blind = sensors.filter(({ status }) => status !== "up");
  if (blind.length || count === null) {
    const rooms = listed([...new Set(blind.map(({ room }) => room))]);
    const text = blind.length ? `depthid cannot see ${rooms}.` : "A sensor has only just come back.";
    return { title: in_view ? `At least ${people(in_view)} here` : CANNOT_TELL, text };
  }
  const watching =
    ["The sensor is working.", "Both sensors are working."][sensors.length - 1] ??
    `All ${sensors.length} sensors are working.`;
  return {
    title: count ? `${people(count)} here${unknown ? `, ${unknown} unknown` : ""}` : "Nobody is here",
    text: watching,
  };
}
