// The HTTP API. Every address is relative to the page, so that a reverse proxy may add a prefix.

import { sentence } from "./text.js";

/** Fires `ended` when the service no longer accepts this browser's session, and `replaced` when it is another token's. */
export const sessionEvents = new EventTarget();

/** A browser's tabs share one session, so each tells the others when it signs in or out. */
export const otherTabs = new BroadcastChannel(`depthid ${location.pathname}`);

/** `status` is 0 when there was no answer. */
class ApiError extends Error {
  constructor(status, detail) {
    super(sentence(detail));
    this.status = status;
  }
}

/** A template tag that keeps each value inside one path segment: path`v1/people/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Empty values are left out, and an array repeats its key. */
export function withQuery(address, query) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  const text = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
  return text ? `${address}?${text}` : address;
}

const unreachable = () => Promise.reject(new ApiError(0, "depthid cannot be reached"));

async function send(method, address, body, options) {
  const content =
    body === undefined || body instanceof FormData || body instanceof Blob
      ? { body }
      : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, { method, ...content, ...options }).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401) sessionEvents.dispatchEvent(new Event("ended"));
  // A reverse proxy's error page is not JSON.
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `The server answered with error ${response.status}`);
}

async function request(...parts) {
  const response = await send(...parts);
  return response.status === 204 ? null : response.json().catch(unreachable);
}

export const api = {
  get: (address, options) => request("GET", address, undefined, options),
  post: (address, body) => request("POST", address, body),
  put: (address, body) => request("PUT", address, body),
  patch: (address, body) => request("PATCH", address, body),
  delete: (address, options) => request("DELETE", address, undefined, options),

  /** The whole file or an error, where a plain link would fail without a word. */
  async file(address) {
    const response = await send("GET", address);
    const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    return new File([await response.blob().catch(unreachable)], name);
  },

  /** Trades the token for a cookie that scripts cannot read. The token itself is kept nowhere. */
  async signIn(token) {
    if (!/^[ -~]+$/.test(token)) throw new ApiError(401, "A token has only plain letters, digits and punctuation");
    const session = await request("POST", "session", undefined, { headers: { Authorization: `Bearer ${token}` } });
    otherTabs.postMessage("signed in");
    return session;
  },

  async signOut() {
    await request("DELETE", "session");
    otherTabs.postMessage("signed out");
  },
};
