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

/**
 * A table that grows by a page at a time. `loadPage(cursor)` gives {items, next}; the first cursor is undefined.
 * `above(page)` goes before it. `refresh` reloads unless older pages are open, which that would fold away.
 */
export function pagedTable({ headings, loadPage, renderRow, empty, above }) {
  let hasGrown = false;
  let edition = 0;
  const { element, reload } = loaded(async () => ({ ...(await loadPage()), edition }), render);
  return {
    element,
    refresh: () => hasGrown || reload(),
    reload() {
      edition += hasGrown; // an older page may have changed, though the first has not
      return reload();
    },
  };

  function render(first) {
    let { items, next } = first;
    hasGrown = false;
    if (!items.length) return [above?.(first), empty];
    const body = h("tbody", {}, items.map(renderRow));
    const showOlder = serial(async () => {
      if (next === null) return;
      const page = await loadPage(next);
      body.append(...page.items.map(renderRow));
      next = page.next;
      hasGrown = true;
      footer.hidden = next === null;
    });
    const footer = h("footer", { hidden: next === null }, button("Show older", orToast(showOlder)));
    return [above?.(first), table(headings, body), footer];
  }
}
