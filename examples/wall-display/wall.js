// Keeps a list of who is here from depthid's event stream: a snapshot first, then what changes.
// docs/dashboard.md says how to run it.

const RETRY_MS = 2000;
const SILENCE_MS = 25000; // depthid sends a heartbeat after 10 s without an event
const REFUSALS = { 4401: "The token is wrong or revoked.", 4403: "This token or this page’s origin is not allowed." };

const form = document.querySelector("form");
const status = document.querySelector("[role=status]");
const list = document.querySelector("ul");

let names = new Map(); // by person_id
let blindSensors = new Set();

function apply(message) {
  switch (message.type) {
    case "snapshot": // also sent later, in place of an event, when someone is erased
      names = new Map(message.occupancy.people.map(({ person_id, person }) => [person_id, person]));
      blindSensors = new Set(message.sensors.filter(({ status }) => status !== "up").map(({ name }) => name));
      break;
    case "person.arrived":
      names.set(message.person_id, message.person);
      break;
    case "person.left":
      names.delete(message.person_id);
      break;
    case "sensor.up":
      blindSensors.delete(message.sensor);
      break;
    case "sensor.down":
    case "sensor.paused":
      blindSensors.add(message.sensor);
      break;
  }
  // An empty list from a blind sensor is not an empty room.
  if (blindSensors.size) show(`Cannot tell: no frames from ${[...blindSensors].join(", ")}.`);
  else show(names.size ? "Here now:" : "Nobody enrolled is here.", names.values());
}

function show(sentence, people = []) {
  status.textContent = sentence;
  // Users type the names, so they go in as text, never as HTML.
  list.replaceChildren(
    ...[...people].map((name) => Object.assign(document.createElement("li"), { textContent: name })),
  );
}

function follow(url, token) {
  const socket = new WebSocket(url);
  let watchdog;

  function end({ code }) {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    show(REFUSALS[code] ?? "Reconnecting…");
    if (code in REFUSALS) form.hidden = false;
    else setTimeout(follow, RETRY_MS, url, token);
  }

  // A browser cannot give a WebSocket headers, so the token is the first message.
  socket.onopen = () => socket.send(JSON.stringify({ token }));
  socket.onclose = end;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(end, SILENCE_MS, {});
    apply(JSON.parse(data));
  };
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const base = form.address.value.replace(/^http/, "ws").replace(/\/?$/, "/");
  form.hidden = true;
  show("Connecting…");
  follow(`${base}v1/events`, form.token.value.trim());
});
