import { api } from "./core/api.js";
import { actorName } from "./core/words.js";
import { h } from "./ui/dom.js";
import { actionForm, field } from "./ui/forms.js";
import { brand, button, notice } from "./ui/parts.js";

/** `otherSession` is one that another tab has put in place of this tab's, and `resume()` carries on with it. */
export function showSignIn(onSignedIn, { problem, otherSession, resume }) {
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" });
  const form = actionForm({
    fields: field("Access token", token),
    submitLabel: "Sign in",
    submit: async () => onSignedIn(await api.signIn(token.value.trim())),
    problem,
  });
  const help = h(
    "p",
    { class: "hint" },
    "The admin token is the value of ",
    h("code", {}, "DEPTHID_TOKEN"),
    ", or was shown when depthid first started. An admin can make you one of your own.",
  );
  const replaced = otherSession && [
    notice("warn", `Another tab has signed this browser in as ${actorName(otherSession.name)}.`),
    button(`Continue as ${actorName(otherSession.name)}`, resume),
  ];
  const card = h("div", { class: "card padded stack" }, h("h1", {}, "Sign in"), replaced, form, help);
  document.title = "Sign in · depthid";
  document.body.replaceChildren(h("main", { class: "sign-in" }, brand(), card));
  token.focus();
}
