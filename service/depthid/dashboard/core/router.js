// Addresses are `#/section/id?query`. They never hold a person's name, which would outlive erasure in the browser.

import { withQuery } from "./api.js";
import { successiveSignals } from "./tasks.js";

/** Calls `show` now and at each navigation, with a signal that aborts at the next. */
export function followRoutes(signal, show) {
  const nextSignal = successiveSignals(signal);
  const visit = (isFirst) => {
    const [route, search] = location.hash.split("?");
    const [, section, id] = route.split("/");
    show({ section, id, query: Object.fromEntries(new URLSearchParams(search)), signal: nextSignal(), isFirst });
  };
  addEventListener("hashchange", () => visit(false), { signal });
  visit(true);
}

/** Keeps a page's choices in the address, for reloads and bookmarks, without navigating. */
export function remember(query) {
  history.replaceState(null, "", withQuery(location.hash.split("?")[0] || "#/now", query));
}
