"""The API on a real port in this process. Tests play the workers' part on its bus."""

import json
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from depthid.api import now
from depthid.api.app import create_app
from depthid.bus.local import LocalBus
from depthid.cli.http_server import serving_api
from depthid.cli.wiring import open_hub
from depthid.config import Settings
from depthid.domain.identity import Identity, Likelihoods, Match, Reason, State
from depthid.domain.messages import Control, SensorHealth, Snapshot, Status
from depthid.metrics import Metrics
from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from tests.sources.samples import depthid
from tests.support.figures import ADA, patches_of, stand
from tests.support.processes import AUTHORISED, TOKEN
from tests.support.waiting import PATIENCE_S, wait_for

AT_ONCE = {"sensor_timeout_s": 600, "leave_after_s": 0, "settle_s": 0, "zone_dwell_s": 0}
HOSTILE_NAMES = ("Zoë O'Neil", "<img src=x>", "=1+1", "a/b+#", "../x")
SQUARE = [[-1, 2], [1, 2], [1, 4], [-1, 4]]


def seen(track, person_id=None, at=(0.0, 3.0), state=None, **more):
    """A track that fits this person well, or nobody who is enrolled, or that is too hidden to tell."""
    state = state or (State.KNOWN if person_id else State.UNKNOWN)
    matches = (Match(person_id, 12.0, 0.9),) if person_id else ()
    likelihoods = Likelihoods(matches, 1, 3.0, None, True)
    if state is State.PENDING:
        likelihoods = Likelihoods(enrolled=1, shortfall=Reason.PARTLY_HIDDEN)
    place = ((10, 20, 90, 300), (50, 30), at, 1.7)
    return Identity(track, state, person_id, 0.9 if person_id else 0.2, 1.0, *place, likelihoods=likelihoods, **more)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Service:
    def __init__(self, data, bundle, **settings):
        self.data, self.bundle, self.bus = data, bundle, LocalBus()
        self.settings = Settings.model_validate({"data": data, "token": TOKEN, "presence": AT_ONCE} | settings)
        self._stack = ExitStack()
        self._frames = 0

    def start(self):
        self.app = create_app(open_hub(self.settings, self.bus, self.bundle, Metrics()))
        self.hub = self.app.state.hub
        self.database = self.hub.database
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.url = self._stack.enter_context(serving_api(self.app, listener, self.settings.api, threading.Event()))
        self.http = self.client(AUTHORISED)
        return self

    def stop(self):
        self._stack.close()

    def client(self, headers=None):
        client = httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE_S, trust_env=False, verify=False)
        return self._stack.enter_context(client)

    def get(self, path, **parameters):
        return self.http.get(path, params=parameters).raise_for_status().json()

    def post(self, path, **body):
        answer = self.http.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def command(self, *arguments):
        return depthid(*arguments, "--data", self.data)

    def enrol(self, name, figure=ADA):
        samples = [Sample(patches_of(stand(figure, 0.4)))]
        person_id = enrol(self.database, self.bundle, name, samples).person.person_id
        self.hub.notice()
        return person_id

    def token(self, role):
        return self.post("/v1/tokens", name=role, role=role)["token"]

    def show(self, *identities, sensor="hall", status=Status.UP, **health):
        """Report one frame, and wait until the API has taken it in."""
        self._frames = fps = self._frames + 1  # the rate only tells this frame from the last
        self.bus.publish(Snapshot(sensor, self.bus.now_s(), SensorHealth(status, fps=fps, **health), identities))
        wait_for(lambda: (view := now.sensor_view(self.hub.live, sensor)) and view.sensor.fps == fps, "the frame")

    def history(self, *types, **filters):
        """Oldest first."""
        return self.get("/v1/history", type=types, limit=1000, **filters)["events"][::-1]

    def recorded(self, type_, count=1, **filters):
        """Wait until history has this many such events, and return the last of them."""
        return wait_for(lambda: self.history(type_, **filters)[count - 1 : count], f"{count} {type_}")[0]

    def retained(self, kind):
        return next(iter(self.bus.subscribe(kind).read(0)), None)

    def control(self, sensor="hall"):
        """What the workers are told about it, once they are told anything."""
        return wait_for(lambda: (control := self.retained(Control)) and control.sensors.get(sensor))

    @contextmanager
    def socket(self, path="/v1/events", headers=AUTHORISED, **options):
        url = self.url.replace("http", "ws", 1) + path
        with connect(url, additional_headers=headers, proxy=None, open_timeout=PATIENCE_S, **options) as connection:
            yield Stream(connection)


class Stream:
    def __init__(self, connection):
        self.connection = connection

    def next(self):
        return json.loads(self.connection.recv(PATIENCE_S))

    def through(self, type_):
        """Every message up to and including the next of this type."""
        messages = [self.next()]
        while messages[-1]["type"] != type_:
            messages.append(self.next())
        return messages

    def close_code(self):
        try:
            while True:
                self.next()
        except ConnectionClosed as closed:
            return closed.rcvd.code if closed.rcvd else None
