const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

/**
 * Keeps a WebSocket of JSON messages open until `signal` aborts. With `silenceMs`, a connection that says nothing for
 * that long counts as lost: a browser takes minutes to notice a pulled cable.
 */
export function keepOpen(address, { signal, onMessage, onLost = () => {}, silenceMs }) {
  const url = new URL(address, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  let socket;
  let timer;
  let retryMs = FIRST_RETRY_MS;

  function connect() {
    socket = new WebSocket(url);
    socket.onclose = retry;
    socket.onmessage = ({ data }) => {
      retryMs = FIRST_RETRY_MS;
      awaitMessage();
      onMessage(JSON.parse(data));
    };
    awaitMessage();
  }

  function awaitMessage() {
    clearTimeout(timer);
    if (silenceMs) timer = setTimeout(retry, silenceMs);
  }

  function close() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  function retry() {
    close();
    timer = setTimeout(connect, retryMs);
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
    onLost();
  }

  signal.addEventListener("abort", close);
  connect();
}
