"""`python -m benchmarks.history [--events N]`

Times queries over HTTP against a real `depthid api` whose history is made up, while new events keep arriving.
Needs the dev extra, and redis-server.
"""

import itertools
import random
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from depthid.bus.remote import RedisBus
from depthid.domain.events import Event, EventType
from depthid.domain.identity import Identity, State
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.store import people, zones
from depthid.store.database import Database
from depthid.store.events import append_events
from tests.support.processes import Depthid
from tests.support.servers import Redis
from tests.support.waiting import wait_for

SPAN_S = 29 * 86_400  # just inside the default retention
PEOPLE = 50
SENSORS = ("hall", "lab", "shop", "store")
ZONES_EACH = 3
IN_VIEW = 6  # of each sensor
VISIT = (
    EventType.TRACK_STARTED,
    EventType.PERSON_IDENTIFIED,
    EventType.PERSON_ARRIVED,
    EventType.ZONE_ENTERED,
    EventType.ZONE_LEFT,
    EventType.TRACK_ENDED,
    EventType.PERSON_LEFT,
)


def benchmark(
    events: Annotated[int, typer.Option(min=1000)] = 1_000_000,
    repeats: Annotated[int, typer.Option(min=20, help="Requests of each kind.")] = 200,
) -> None:
    """Report the median and the 95th percentile of each kind of query."""
    with tempfile.TemporaryDirectory() as name, Redis(name) as redis, ThreadPoolExecutor() as pool:
        data, stopping = Path(name) / "data", threading.Event()
        person_ids = _fill(data, events)
        size_mb = sum(path.stat().st_size for path in data.iterdir()) / 1e6
        print(f"{events:,} events of {PEOPLE} people in {size_mb:.0f} MB; the busiest person has a fifth of them")
        with Depthid(name, "api", "--data", data, "--redis", redis.url) as api:
            playing = pool.submit(_play_workers, redis.url, person_ids, stopping)
            try:
                wait_for(lambda: len(api.names()) == IN_VIEW * len(SENSORS), "people to be in view")
                _report(api, person_ids, repeats)
            finally:
                stopping.set()
            playing.result()


def _report(api: Depthid, person_ids: Sequence[str], repeats: int) -> None:
    rng, busiest = random.Random(1), person_ids[0]

    def moment() -> datetime:
        return datetime.fromtimestamp(time.time() - rng.uniform(0, SPAN_S), UTC)

    def any_zone() -> int:
        return rng.randint(1, len(SENSORS) * ZONES_EACH)

    def history(**filters: object) -> tuple[str, dict[str, object]]:
        return "/v1/history", filters

    queries = {
        "/healthz, for comparison": lambda: ("/healthz", {}),
        "identities": lambda: ("/v1/identities", {}),
        "occupancy": lambda: ("/v1/occupancy", {}),
        "a person, last seen": lambda: (f"/v1/people/{rng.choice(person_ids)}", {}),
        "all people, last seen": lambda: ("/v1/people", {}),
        "history, newest 100": history,
        "history, a deep page": lambda: history(cursor=f"{round(moment().timestamp() * 1000)}_0"),
        "history by person": lambda: history(person_id=rng.choice(person_ids)),
        "history by sensor and time": lambda: history(sensor=rng.choice(SENSORS), until=moment().isoformat()),
        "history by zone and type": lambda: history(zone_id=any_zone(), type="zone.entered"),
        "history by person and zone": lambda: history(person_id=rng.choice(person_ids), zone_id=any_zone()),
        "no match: person and sensor": lambda: history(person_id=busiest, sensor="attic"),
        "no match: zone and sensor": lambda: history(zone_id=1, sensor=SENSORS[-1]),
    }
    print(f"{'query':32}  p50 ms  p95 ms")
    for label, make in queries.items():
        times_ms = []
        for path, parameters in (make() for _ in range(repeats)):
            started_s = time.perf_counter()
            api.http.get(path, params=parameters).raise_for_status()
            times_ms.append(1000 * (time.perf_counter() - started_s))
        print(f"{label:32}" + "".join(f"{each:8.1f}" for each in np.percentile(times_ms, [50, 95])), flush=True)

    victim, started_s = person_ids[1], time.perf_counter()
    with ThreadPoolExecutor() as pool:
        erasing = pool.submit(api.http.delete, f"/v1/people/{victim}", timeout=None)
        wait_for(lambda: victim not in str(api.get("/v1/identities")), "the name to go")
        unknown_s = time.perf_counter() - started_s
        assert erasing.result().is_success, erasing.result().text
    print(f"forget: unknown after {unknown_s:.2f} s, erased after {time.perf_counter() - started_s:.1f} s")


def _fill(data: Path, count: int) -> list[str]:
    with Database(data) as database, database.write() as connection:
        connection.execute("PRAGMA cache_size = -400000")
        person_ids = [people.add_person(connection, f"person {number}", 0).person_id for number in range(PEOPLE)]
        for sensor, left in itertools.product(SENSORS, range(ZONES_EACH)):
            zones.save_zone(connection, None, sensor, f"{sensor} {left}", ((left, 0), (left + 1, 0), (left, 9)))
        append_events(connection, itertools.islice(_visits(person_ids, SPAN_S / count), count))
    return person_ids


def _visits(person_ids: Sequence[str], step_s: float) -> Iterator[Event]:
    rng, times_s = random.Random(0), itertools.count(time.time() - SPAN_S, step_s)
    for track in itertools.count():
        person_id = person_ids[0] if rng.random() < 0.22 else rng.choice(person_ids)
        zone = rng.randrange(len(SENSORS) * ZONES_EACH)
        for step, type_ in enumerate(VISIT):
            named, placed = person_id if step else None, zone + 1 if step >= 3 else None
            yield Event(type_, next(times_s), SENSORS[zone // ZONES_EACH], track, named, placed, named and 0.9)


def _play_workers(url: str, person_ids: Sequence[str], stopping: threading.Event) -> None:
    """Ten snapshots a second from each sensor, in which everyone gets a new track every five seconds."""
    with closing(RedisBus(url)) as bus:
        while not stopping.wait(0.1):
            for number, sensor in enumerate(SENSORS):
                first_track = int(time.time() / 5 + number / len(SENSORS)) * IN_VIEW
                identities = tuple(
                    Identity(
                        first_track + place, State.KNOWN, person_id, 0.9, 1, (0, 0, 9, 9), (4, 1), (place / 2, 2), 1.7
                    )
                    for place, person_id in enumerate(person_ids[number * IN_VIEW :][:IN_VIEW])
                )
                bus.publish(Snapshot(sensor, bus.now_s(), SensorHealth(Status.UP), identities))


if __name__ == "__main__":
    typer.run(benchmark)
