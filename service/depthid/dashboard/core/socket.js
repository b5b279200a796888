const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;
const MOST_LAG_MS = 5000;
const STAMPED = ["snapshot", "subjects", "frame", "status"]; // their `time` is when they were sent
const REFUSALS = [4403, 4429];

/**
 * Keeps a WebSocket of JSON messages open until `signal` aborts. A connection that says nothing for `silenceMs` counts
 * as lost: a browser takes minutes to notice a pulled cable. `onLost` is given the service's reason, if it refused.
 */
export function keepOpen(address, { signal, onMessage, onLost, silenceMs }) {
  const url = new URL(address, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  let socket;
  let timer;
  let retryMs = FIRST_RETRY_MS;

  function connect() {
    let leastDelayMs = Infinity; // the difference between the two clocks included
    socket = new WebSocket(url);
    socket.onclose = ({ code, reason }) => retry(REFUSALS.includes(code) ? reason : null);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (STAMPED.includes(message.type)) {
        const delayMs = performance.now() - Date.parse(message.time);
        leastDelayMs = Math.min(leastDelayMs, delayMs);
        // On a slow link old messages queue up, and would pass for live. A new connection drops them.
        if (delayMs - leastDelayMs > MOST_LAG_MS) return retry();
      }
      retryMs = FIRST_RETRY_MS;
      awaitMessage();
      onMessage(message);
    };
    awaitMessage();
  }

  function awaitMessage() {
    clearTimeout(timer);
    timer = setTimeout(retry, silenceMs);
  }

  function close() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  function retry(refusal = null) {
    close();
    timer = setTimeout(connect, retryMs);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
    onLost(refusal);
  }

  signal.addEventListener("abort", close);
  connect();
}
