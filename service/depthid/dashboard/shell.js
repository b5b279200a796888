// What surrounds every page: navigation, the account, and notices about the whole service.

import { adminPage } from "./admin/page.js";
import { api } from "./core/api.js";
import { followRoutes } from "./core/router.js";
import { Site } from "./core/site.js";
import { historyPage } from "./history/page.js";
import { livePage } from "./live/page.js";
import { peoplePage } from "./people/page.js";
import { personPage } from "./people/person.js";
import { h, whenChanged } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { brand, button, emptyState, pageHead, pill } from "./ui/parts.js";
import { orToast, toastRegion } from "./ui/toast.js";
import { zonesPage } from "./zones/page.js";

// A page is a function of {app, id, query, signal} that returns its element. `signal` aborts when it is left.
const SECTIONS = {
  live: { title: "Live", page: livePage },
  people: { title: "People", page: (route) => (route.id ? personPage(route) : peoplePage(route)) },
  history: { title: "History", page: historyPage },
  zones: { title: "Zones", page: zonesPage },
  admin: { title: "Admin", page: adminPage, adminOnly: true },
};
const NOT_FOUND = {
  title: "Not found",
  page: () => h("div", {}, pageHead("Not found"), emptyState("There is no such page", "Choose one from the menu.")),
};

export function showShell(session, signal, onSignedOut) {
  const app = { session, isAdmin: session.role === "admin", site: new Site(signal) };
  const sections = new Map(Object.entries(SECTIONS).filter(([, { adminOnly }]) => app.isAdmin || !adminOnly));
  const links = [...sections].map(([name, { title }]) => h("a", { href: `#/${name}` }, icon(name), title));
  const main = h("main", { class: "page", tabindex: -1 });
  const signOut = orToast(() => api.delete("session").then(onSignedOut));

  document.body.replaceChildren(
    button("Skip to content", () => main.focus(), "skip"),
    h(
      "header",
      { class: "top" },
      brand(),
      h("nav", { "aria-label": "Pages" }, links),
      h("span", { class: "account" }, !app.isAdmin && pill("Read-only", "plain")),
      button("Sign out", signOut, "quiet"),
    ),
    h("div", {}, session.simulated && simulationNotice()),
    faultNotice(app.site, signal),
    main,
    toastRegion(),
  );

  followRoutes(signal, (route) => {
    const name = route.section || "live";
    const { title, page } = sections.get(name) ?? NOT_FOUND;
    for (const link of links) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    document.title = `${title} · depthid`;
    main.replaceChildren(page({ app, ...route }));
    if (!route.isFirst) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}

function simulationNotice() {
  const text = " This room and its people are computer-generated. Nothing is kept after the demo stops.";
  return h("p", { class: "strip" }, h("strong", {}, "Simulated."), text);
}

function faultNotice(site, signal) {
  const element = h("div", { class: "notices", role: "alert" });
  const strip = (title, text) => h("p", { class: "strip bad" }, h("strong", {}, title), " ", text);
  const show = whenChanged(element, ({ isLost, storageError }) => {
    if (isLost) return strip("Reconnecting…", "depthid cannot be reached, so what you see may be out of date.");
    return storageError && strip("History is not being recorded:", storageError);
  });
  site.watch(signal, () => show({ isLost: site.isLost, storageError: site.storageError }));
  return element;
}
