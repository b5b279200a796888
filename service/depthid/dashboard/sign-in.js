import { api } from "./core/api.js";
import { h } from "./ui/dom.js";
import { actionForm, field } from "./ui/forms.js";
import { brand } from "./ui/parts.js";

export function showSignIn(onSignedIn, problem) {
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
  const card = h("div", { class: "card padded stack" }, h("h1", {}, "Sign in"), form, help);
  document.title = "Sign in · depthid";
  document.body.replaceChildren(h("main", { class: "sign-in" }, brand(), card));
  token.focus();
}
