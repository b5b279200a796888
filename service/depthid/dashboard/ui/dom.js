// The only place that makes elements. Strings become text nodes, so a name can never become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, children);
}

/** Children may be nested in arrays. `false`, `null` and `undefined` are left out. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves unchanged text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Leaves an unchanged one alone, which saves painting it again. */
export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/**
 * Returns a function that shows a list of items in `parent`. An item keeps its element, and with it the focus, for as
 * long as its key is listed. `create(item)` returns {element, update(item)}.
 */
export function keyed(parent, keyOf, create) {
  let rows = new Map();
  return (items) => {
    const before = rows;
    rows = new Map(items.map((item) => [keyOf(item), before.get(keyOf(item)) ?? create(item)]));
    for (const [key, row] of before) if (!rows.has(key)) row.element.remove();
    [...rows.values()].forEach(({ element, update }, index) => {
      update?.(items[index]);
      if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
    });
  };
}

/** Returns a function that fills `parent` with `render(data)`, but only when the data differ from those shown. */
export function whenChanged(parent, render) {
  let shown;
  return (data) => {
    const json = JSON.stringify([data]);
    if (json !== shown) setChildren(parent, render(data));
    shown = json;
  };
}
