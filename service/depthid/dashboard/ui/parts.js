// Small pieces that every page uses. A `tone` is good, warn, bad or left out.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const brand = () => h("span", { class: "brand" }, h("img", { src: "logo.svg", alt: "" }), "depthid");

/** Typed by a user: isolated, so that right-to-left script cannot reorder the sentence around it. */
export const named = (name) => h("bdi", {}, name);

/** `spoken` tells apart buttons that look the same in each row of a list. */
export const button = (label, onclick, look = "", spoken = null) =>
  h("button", { type: "button", class: `button ${look}`, "aria-label": spoken, onclick }, label);

export const linkButton = (label, href, look = "") => h("a", { class: `button ${look}`, href }, label);

export const iconButton = (name, spoken, onclick) => button(icon(name), onclick, "square", spoken);

export const backLink = (label, href) => h("a", { class: "back", href }, icon("left"), label);

export const personLink = (personId, name) => h("a", { href: `#/people/${personId}` }, named(name));

export const hint = (...words) => h("p", { class: "hint" }, words);

/** Leaves out the empty ones. */
export const joined = (parts, separator = " · ") =>
  parts.filter(Boolean).map((part, index) => [index > 0 && separator, part]);

export const actions = (...buttons) => h("div", { class: "actions" }, buttons);

export const pill = (text, tone = "") => h("span", { class: `pill ${tone}` }, text);

export const notice = (tone, text, ...buttons) =>
  h("div", { class: `notice ${tone}` }, h("p", {}, text), actions(buttons));

export const emptyState = (title, text, ...buttons) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, text), buttons);

export const pageHead = (title, subtitle, ...buttons) =>
  h("div", { class: "page-head" }, h("div", {}, h("h1", {}, title), h("p", {}, subtitle)), actions(buttons));

export const card = (title, { tools, look = "" }, ...content) =>
  h(
    "section",
    { class: `card ${look}`, "aria-label": title },
    h("header", {}, h("h2", {}, title), actions(tools)),
    content,
  );

export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );

/** On a phone each row becomes a block. */
export const table = (headings, body) =>
  h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    body,
  );

export const row = (...cells) =>
  h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
