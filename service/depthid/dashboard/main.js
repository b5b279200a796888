// Shows the sign-in form or the dashboard, as the session comes and goes.

import { api, sessionEvents } from "./core/api.js";
import { showShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";

let screen = new AbortController();

function nextScreen() {
  screen.abort();
  screen = new AbortController();
  return screen.signal;
}

function enter(session) {
  const signal = nextScreen();
  sessionEvents.addEventListener("ended", () => leave("Your session has ended. Sign in again."), { signal });
  sessionEvents.addEventListener("replaced", ({ detail }) => leave(undefined, detail), { signal });
  showShell(session, signal, () => leave());
}

function leave(problem, otherSession) {
  nextScreen();
  showSignIn(enter, { problem, otherSession, resume: () => start(null) });
}

/** The token of a `#token=…` link. It is taken out of the address, so that it is not bookmarked or passed on. */
function takeLinkToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "#/now");
  return token;
}

async function start(token) {
  try {
    enter(await (token ? api.signIn(token) : api.get("session")));
  } catch (error) {
    leave(error.status === 401 && !token ? undefined : error.message);
  }
}

addEventListener("hashchange", () => {
  const token = takeLinkToken();
  if (token) start(token);
});
start(takeLinkToken());
