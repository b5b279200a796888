// The loading, failed and paged states of data that come from the API.

import { serial } from "../core/tasks.js";
import { h, setChildren, whenChanged } from "./dom.js";
import { button, notice, table } from "./parts.js";
import { orToast } from "./toast.js";

export const spinner = () => h("p", { class: "loading" }, "Loading…");

/** Shows `render(await load())`. After a failed `reload`, the last good content stays under the error. */
export function loaded(load, render) {
  const problem = h("div", { role: "alert" });
  const content = h("div", {}, spinner());
  const show = whenChanged(content, (data) => data !== null && render(data));
  const reload = serial(async () => {
    try {
      show(await load());
      setChildren(problem);
    } catch (error) {
      content.querySelector(":scope > .loading")?.remove();
      if (error.status === 404) show(null); // such as a person whom someone else has just erased
      setChildren(problem, notice("bad", error.message, button("Try again", reload)));
    }
  });
  reload();
  return { element: h("div", { class: "loaded" }, problem, content), reload };
}

/** A table that grows by a page at a time. `loadPage(cursor)` gives {items, next}; the first cursor is undefined. */
export function pagedTable({ headings, loadPage, renderRow, empty }) {
  return loaded(loadPage, ({ items, next }) => {
    if (!items.length) return empty;
    const body = h("tbody", {}, items.map(renderRow));
    const showOlder = serial(async () => {
      if (next === null) return;
      const page = await loadPage(next);
      body.append(...page.items.map(renderRow));
      next = page.next;
      footer.hidden = next === null;
    });
    const footer = h("footer", { hidden: next === null }, button("Show older", orToast(showOlder)));
    return [table(headings, body), footer];
  });
}
