// What surrounds every page: navigation, the account, and notices about the whole service.

import { adminPage } from "./admin/page.js";
import { alertPage } from "./alerts/alert.js";
import { alertBanner } from "./alerts/banner.js";
import { alertsPage } from "./alerts/page.js";
import { api } from "./core/api.js";
import { followRoutes } from "./core/router.js";
import { Site } from "./core/site.js";
import { capitalised, sentence } from "./core/text.js";
import { actorName, ROLES } from "./core/words.js";
import { occupancyPage } from "./history/occupancy.js";
import { historyPage } from "./history/page.js";
import { visitsPage } from "./history/visits.js";
import { livePage } from "./live/page.js";
import { nowPage } from "./now/page.js";
import { peoplePage } from "./people/page.js";
import { personPage } from "./people/person.js";
import { reportPage } from "./people/report.js";
import { planPage } from "./plan/page.js";
import { rulePage } from "./rules/editor.js";
import { rulesPage } from "./rules/page.js";
import { h, setChildren, setText, whenChanged } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { brand, button, emptyState, pageHead } from "./ui/parts.js";
import { orToast, toastRegion } from "./ui/toast.js";
import { zonesPage } from "./zones/page.js";

// A page is a function of {app, id, query, signal} that returns its element. `signal` aborts when it is left.
// `single` is the page for an address that has an id. The first page of each menu entry is where that entry leads.
const PAGES = {
  now: { menu: "Now", title: "Now", page: nowPage },
  alerts: { menu: "Alerts", title: "Alerts", page: alertsPage, single: alertPage },
  rules: { menu: "Alerts", title: "Rules", page: rulesPage, single: rulePage },
  people: { menu: "People", title: "People", page: peoplePage, single: personPage },
  report: { menu: "People", title: "Week’s report", single: reportPage },
  visits: { menu: "History", title: "Visits", page: visitsPage },
  occupancy: { menu: "History", title: "Occupancy", page: occupancyPage },
  history: { menu: "History", title: "Events", page: historyPage },
  live: { menu: "Sensors", title: "Live", page: livePage },
  plan: { menu: "Sensors", title: "Plan", page: planPage },
  zones: { menu: "Sensors", title: "Zones", page: zonesPage },
  admin: { menu: "Admin", title: "Admin", page: adminPage, adminOnly: true },
};

const notFound = () =>
  h("div", {}, pageHead("Not found"), emptyState("There is no such page", "Choose one from the menu."));

export function showShell(session, signal, onSignedOut) {
  const site = new Site(session, signal);
  const app = { session, site, isAdmin: session.role === "admin", isStaff: ["admin", "staff"].includes(session.role) };
  const pages = new Map(Object.entries(PAGES).filter(([, { adminOnly }]) => app.isAdmin || !adminOnly));
  const menus = Map.groupBy(
    [...pages].filter(([, { page }]) => page),
    ([, { menu }]) => menu,
  );
  const links = new Map(
    [...menus].map(([menu, [[name]]]) => [menu, h("a", { href: `#/${name}` }, icon(menu.toLowerCase()), menu)]),
  );
  const badge = links.get("Alerts").appendChild(h("span", { class: "badge", "aria-hidden": "true" }));
  const main = h("main", { class: "page", tabindex: -1 });
  const signOut = orToast(() => api.signOut().then(onSignedOut));
  let title;

  document.body.replaceChildren(
    button("Skip to content", () => main.focus(), "skip"),
    h(
      "header",
      { class: "top" },
      brand(),
      h("nav", { "aria-label": "Pages" }, [...links.values()]),
      account(session),
      button("Sign out", signOut, "quiet"),
    ),
    h("div", { class: "standing" }, standingNotices(session)),
    h("div", { class: "notices", role: "alert" }, faultNotice(site, signal), alertBanner(app, signal)),
    main,
    toastRegion(),
  );

  function showOpenAlerts() {
    const open = site.alerting?.open;
    setText(badge, open ? `${open}` : "");
    document.title = `${open ? `(${open}) ` : ""}${title} · depthid`;
  }

  followRoutes(signal, (route) => {
    const name = route.section || "now";
    const entry = pages.get(name);
    const page = (route.id ? entry?.single : entry?.page) ?? notFound;
    for (const [menu, link] of links) link.ariaCurrent = menu === entry?.menu ? "page" : null;
    title = entry?.title ?? "Not found";
    showOpenAlerts();
    setChildren(main, !route.id && siblingLinks(menus.get(entry?.menu) ?? [], name), page({ app, ...route }));
    if (!route.isFirst) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  site.watch(signal, showOpenAlerts);
}

function siblingLinks(siblings, current) {
  const link = ([name, { title }]) => h("a", { href: `#/${name}`, "aria-current": name === current && "page" }, title);
  return siblings.length > 1 && h("nav", { class: "siblings", "aria-label": "In this section" }, siblings.map(link));
}

function account({ name, role }) {
  const who = name.startsWith("(") ? capitalised(actorName(name)) : name;
  return h(
    "p",
    { class: "account", title: `Signed in as ${actorName(name)}` },
    h("b", {}, who),
    h("span", {}, ROLES[role]),
  );
}

const strip = (tone, title, text) => h("p", { class: `strip ${tone}` }, h("strong", {}, title), " ", text);

function standingNotices({ simulated, warnings }) {
  return [
    simulated && strip("", "Simulated.", "This home, its people and its past are computer-generated. Nothing is kept."),
    warnings.map((text) => strip("warn", "Warning:", text)),
  ];
}

function faultNotice(site, signal) {
  const element = h("div");
  const show = whenChanged(element, ({ isLost, refusal, fault, storageError }) => {
    if (isLost) return strip("bad", "Reconnecting…", "depthid cannot be reached, so what you see may be out of date.");
    return [
      storageError && strip("bad", "History is not being recorded:", storageError),
      fault && strip("bad", "Alerts and zones may be out of date.", fault),
      refusal && strip("warn", "Live updates are refused.", sentence(refusal)),
    ];
  });
  site.watch(signal, () => {
    const { isLost, refusal, fault, storageError } = site;
    show({ isLost, refusal, fault, storageError });
  });
  return element;
}
