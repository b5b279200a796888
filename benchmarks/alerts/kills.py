"""The real `depthid api` on a real Redis, killed again and again while strangers pass and people fall."""

import itertools
import multiprocessing
import os
import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from depthid.bus import Bus
from depthid.bus.connecting import redis_bus
from depthid.cli import main
from depthid.config.settings import RedisSettings
from depthid.domain.identity import State
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.observation import Posture
from tests.alerts.receiver import Receiver
from tests.api.service import seen
from tests.support.processes import AUTHORISED, TOKEN
from tests.support.servers import Redis
from tests.support.stand_in import make_stand_in
from tests.support.waiting import free_port, wait_for

FRAME_S = 0.1
STRANGER_FRAMES = 4  # so that many come and go between an event and a kill
FALL_FRAMES = 60  # so that most falls span a kill
FALL_FOR_S = 1.5
MOST_UP_S = 2.0

# Each start is a fork of a process that has imported these, which spares it two seconds and changes nothing else.
PRELOADED = [__name__, "depthid.cli.process", "depthid.cli.http_server", "apprise"]


@dataclass
class Outcome:
    kills: int
    receiver_outages: int
    strangers_played: int
    strangers_recorded: int  # those whom the history has; the others passed while the service was dead
    falls_played: int
    falls_recorded: int
    alerts: int
    posts: int
    repeats_under_the_same_id: int
    never_raised: int
    raised_twice: int
    never_delivered: int
    sent_but_not_stored: int  # or stored as something else

    @property
    def is_sound(self) -> bool:
        faults = self.never_raised + self.raised_twice + self.never_delivered + self.sent_but_not_stored
        return faults == 0 and self.alerts > 0


class Api:
    def __init__(self, folder: Path, redis_url: str) -> None:
        port = free_port()
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(PRELOADED)
        flags = {"--data": folder / "data", "--model": make_stand_in(folder / "model").folder, "--port": port}
        self._arguments = (
            ["api", "--redis", redis_url, *map(str, itertools.chain(*flags.items()))],
            folder / "api.log",
        )
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=AUTHORISED, timeout=60, trust_env=False)

    def start(self) -> None:
        self._process = self._context.Process(target=_run_api, args=self._arguments, daemon=True)
        self._process.start()

    def wait_until_up(self) -> None:
        def answers() -> bool:
            assert self._process.is_alive(), self._arguments[1].read_text()
            with suppress(httpx.TransportError):
                return self.http.get("/healthz").is_success
            return False

        wait_for(answers, "the API to start")

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def every(self, path: str, key: str, **filters: str) -> list[dict]:
        found, cursor = [], {}
        while True:
            page = self.http.get(path, params={"limit": 1000} | filters | cursor).raise_for_status().json()
            found += page[key]
            if not page["next_cursor"]:
                return found
            cursor = {"cursor": page["next_cursor"]}


def run_kills(folder: Path, times: int, seed: int) -> Outcome:
    chance = random.Random(seed)
    with ExitStack() as stack:
        redis, receiver = stack.enter_context(Redis(folder)), stack.enter_context(Receiver())
        api = Api(folder, redis.url)
        api.start()
        stack.callback(api.kill)
        api.wait_until_up()
        told = {"quiet_s": 0, "repeat_s": 0, "notify": [receiver.url]}
        for terms in {"when": "stranger"}, {"when": "on_floor", "for_s": FALL_FOR_S}:
            api.http.post("/v1/rules", json={"name": terms["when"]} | terms | told).raise_for_status()
        over, emptied, outages, played = threading.Event(), threading.Event(), [], set()
        bus = stack.enter_context(closing(redis_bus(RedisSettings(url=redis.url))))
        _beside(stack, lambda: _play(bus, over, emptied, played), emptied)
        upsetting = _beside(stack, lambda: _upset(receiver, random.Random(chance.random()), over, outages), over)
        for _ in range(times):
            if chance.random() < 0.9:  # the other kills strike while it starts
                api.wait_until_up()
            time.sleep(chance.uniform(0, MOST_UP_S))
            api.kill()
            api.start()
        api.wait_until_up()
        over.set()
        upsetting.join()
        time.sleep(FALL_FRAMES * FRAME_S + 2)  # for the last to get up
        with suppress(AssertionError):
            wait_for(lambda: {each["id"] for each in api.every("/v1/alerts", "alerts")} <= set(receiver.ids()))
        return _tally(api, receiver, times, len(outages), played)


def _run_api(arguments: list[str], log_path: Path) -> None:
    with log_path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    presence = {"SETTLE_S": "0", "LEAVE_AFTER_S": "0.5", "SENSOR_TIMEOUT_S": "30"}
    os.environ.update({f"DEPTHID_PRESENCE__{key}": value for key, value in presence.items()}, DEPTHID_TOKEN=TOKEN)
    main(arguments)


def _beside(stack: ExitStack, work: Callable[[], None], stop: threading.Event) -> threading.Thread:
    thread = threading.Thread(target=work)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stop.set)
    return thread


def _play(bus: Bus, over: threading.Event, emptied: threading.Event, played: set[int]) -> None:
    """An identity worker's part. Everyone has a spot far from the others', so that no two are taken for one."""
    last_fall = None
    for frame in itertools.count():
        stranger, fall = frame // STRANGER_FRAMES, frame // FALL_FRAMES
        last_fall = fall if last_fall is None and over.is_set() else last_fall
        people = [] if over.is_set() else [seen(2 * stranger, at=(4.0 * (stranger % 11) - 20, 3.0))]
        if last_fall is None or fall <= last_fall:
            spot = (4.0 * (fall % 11) - 20, 12.0)
            people.append(seen(2 * fall + 1, at=spot, state=State.PENDING, posture=Posture.ON_FLOOR))
        played.update(each.track for each in people)
        bus.publish(Snapshot("hall", bus.now_s(), SensorHealth(Status.UP), tuple(people)))
        if emptied.wait(FRAME_S):
            return


def _upset(receiver: Receiver, chance: random.Random, over: threading.Event, outages: list[str]) -> None:
    while not over.wait(chance.uniform(0.2, 2)):
        outages.append(how := chance.choice(["closed", "closed", "refusing", "hanging"]))
        if how == "closed":
            receiver.stop()
        elif how == "refusing":
            receiver.status = 503
        else:
            receiver.answering.clear()  # it has the alert, but the sender never hears so
        over.wait(chance.uniform(0.2, 2))
        receiver.status = 200
        receiver.answering.set()
        receiver.start()


def _tally(api: Api, receiver: Receiver, kills: int, outages: int, played: set[int]) -> Outcome:
    """By track, since each body has one, and a track's number owes nothing to the service's own bookkeeping."""
    strangers, falls = (
        {event["track"] for event in api.every("/v1/history", "events", type=type_)}
        for type_ in ("person.unknown", "person.on_floor")
    )
    stored = {alert["id"]: alert["track"] for alert in api.every("/v1/alerts", "alerts")}
    sent = defaultdict(set)
    for post in receiver.posts:
        sent[post.json["id"]].add(post.json["alert"]["track"])
    return Outcome(
        kills=kills,
        receiver_outages=outages,
        strangers_played=sum(track % 2 == 0 for track in played),
        strangers_recorded=len(strangers),
        falls_played=sum(track % 2 for track in played),
        falls_recorded=len(falls),
        alerts=len(stored),
        posts=len(receiver.posts),
        repeats_under_the_same_id=len(receiver.posts) - len(sent),
        never_raised=len((strangers | falls) - set(stored.values())),
        raised_twice=sum(count > 1 for count in Counter(stored.values()).values()),
        never_delivered=len(stored.keys() - sent.keys()),
        sent_but_not_stored=sum(tracks != {stored.get(alert_id)} for alert_id, tracks in sent.items()),
    )
