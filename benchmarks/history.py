"""`python -m benchmarks.history [--events N]`

Times queries over HTTP against a real `depthid api` whose history is made up, while new events keep arriving.
The history is written in database format 2, so its visits are those that an upgrade works out.
Needs the dev extra, and redis-server.
"""

import itertools
import random
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from depthid.bus.remote import RedisBus
from depthid.domain.events import EventType
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.store import people, zones
from depthid.store.database import APPLICATION_ID, DATABASE_FILE, MIGRATIONS, Database
from depthid.store.times import to_ms
from tests.api.service import seen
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
        size_mb = sum(path.stat().st_size for path in data.glob(f"{DATABASE_FILE}*")) / 1e6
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

    def visits(**filters: object) -> tuple[str, dict[str, object]]:
        return "/v1/visits", {"since": datetime.fromtimestamp(time.time() - SPAN_S, UTC).isoformat()} | filters

    def day() -> dict[str, str]:
        since = moment()
        return {"since": since.isoformat(), "until": (since + timedelta(days=1)).isoformat()}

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
        "a person's month, first page": lambda: visits(person_id=rng.choice(person_ids[1:])),
        "a person's month, every visit": lambda: visits(person_id=rng.choice(person_ids[1:]), limit=10_000),
        "the busiest's month, first page": lambda: visits(person_id=busiest),
        "a zone's day of visits": lambda: visits(zone_id=any_zone(), **day()),
        "everyone's visits, first page": lambda: ("/v1/visits", {}),
        "a day's occupancy": lambda: ("/v1/occupancy/history", day()),
    }
    print(f"{'query':32}  p50 ms  p95 ms  the service's CPU ms, with its other work")
    process = psutil.Process(api.process.pid)
    for label, make in queries.items():
        times_ms, began_cpu_s = [], sum(process.cpu_times()[:2])
        for path, parameters in (make() for _ in range(repeats)):
            started_s = time.perf_counter()
            api.http.get(path, params=parameters).raise_for_status()
            times_ms.append(1000 * (time.perf_counter() - started_s))
        figures_ms = (*np.percentile(times_ms, [50, 95]), 1000 * (sum(process.cpu_times()[:2]) - began_cpu_s) / repeats)
        print(f"{label:32}" + "".join(f"{each:8.1f}" for each in figures_ms), flush=True)

    victim, started_s = person_ids[1], time.perf_counter()
    with ThreadPoolExecutor() as pool:
        erasing = pool.submit(api.http.delete, f"/v1/people/{victim}", timeout=None)
        wait_for(lambda: victim not in str(api.get("/v1/identities")), "the name to go")
        unknown_s = time.perf_counter() - started_s
        assert erasing.result().is_success, erasing.result().text
    print(f"forget: unknown after {unknown_s:.2f} s, erased after {time.perf_counter() - started_s:.1f} s")


def _fill(data: Path, count: int) -> list[str]:
    data.mkdir()
    with closing(sqlite3.connect(data / DATABASE_FILE)) as connection, connection:
        for script in sorted(MIGRATIONS.glob("*.sql"))[:2]:
            connection.executescript(script.read_text("utf-8"))
        connection.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2; PRAGMA cache_size = -400000"
        )
        person_ids = [people.add_person(connection, f"person {number}", 0).person_id for number in range(PEOPLE)]
        for sensor, left in itertools.product(SENSORS, range(ZONES_EACH)):
            zones.save_zone(connection, None, sensor, f"{sensor} {left}", ((left, 0), (left + 1, 0), (left, 9)))
        connection.executemany(
            "INSERT INTO events (type, time_ms, sensor, track, person_id, zone_id, score) VALUES (?, ?, ?, ?, ?, ?, ?)",
            itertools.islice(_events(person_ids, SPAN_S / count), count),
        )
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    with Database(data) as database, database.read() as connection:
        (visits,) = connection.execute("SELECT count(*) FROM visits").fetchone()
    spent = f"{time.perf_counter() - started_s:.0f} s ({time.process_time() - started_cpu_s:.0f} s of CPU)"
    print(f"upgrading, with its backup, took {spent} and gave {visits:,} visits", flush=True)
    return person_ids


def _events(person_ids: Sequence[str], step_s: float) -> Iterator[tuple[object, ...]]:
    rng, times_s = random.Random(0), itertools.count(time.time() - SPAN_S, step_s)
    for track in itertools.count():
        person_id = person_ids[0] if rng.random() < 0.22 else rng.choice(person_ids)
        zone = rng.randrange(len(SENSORS) * ZONES_EACH)
        for step, type_ in enumerate(VISIT):
            named, placed = person_id if step else None, zone + 1 if step >= 3 else None
            yield type_, to_ms(next(times_s)), SENSORS[zone // ZONES_EACH], track, named, placed, named and 0.9


def _play_workers(url: str, person_ids: Sequence[str], stopping: threading.Event) -> None:
    """Ten snapshots a second from each sensor, in which everyone gets a new track every five seconds."""
    with closing(RedisBus(url)) as bus:
        while not stopping.wait(0.1):
            for number, sensor in enumerate(SENSORS):
                first_track = int(time.time() / 5 + number / len(SENSORS)) * IN_VIEW
                identities = tuple(
                    seen(first_track + place, person_id, at=(place / 2, 2.0))
                    for place, person_id in enumerate(person_ids[number * IN_VIEW :][:IN_VIEW])
                )
                bus.publish(Snapshot(sensor, bus.now_s(), SensorHealth(Status.UP), identities))


if __name__ == "__main__":
    typer.run(benchmark)
