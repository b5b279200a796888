"""`python -m benchmarks.service [--quick]`

Needs the train and dev extras, and redis-server. The rooms are simulated. Run it on idle cores.
"""

import subprocess
import tempfile
import time
import timeit
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from benchmarks.service.film import load_film, save_film
from benchmarks.service.site import Site, cpu_s
from depthid.sources.recordings.native import RecordingWriter
from depthid.store import people, samples
from depthid.store.database import Database
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.scenarios import Scenarios
from tests.support.processes import DEPTHID, Depthid
from tests.support.waiting import wait_for

FPS = 30
PEOPLE = 6
ALL_IN_S = 8  # when the last of them has walked in
FILM_S = 18
SAMPLES = 3  # of each made-up person


@dataclass(frozen=True)
class Load:
    cores: dict[str, float]
    fps: float  # of each sensor
    dropped: float  # share of the frames, at capture or on the bus
    people: float  # in each sensor's view
    latencies_s: list[float]
    clients: int


def benchmark(
    quick: Annotated[bool, typer.Option("--quick", help="Measure for 4 s a row instead of 30.")] = False,
    sensors: Annotated[int, typer.Option(min=1, max=16, help="Each is a process that sees six people.")] = 4,
) -> None:
    """Load the whole service, and report what it costs."""
    seconds = 4 if quick else 30
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, rooms = Path(name), Scenarios(BodyModel())
        busy = save_film(
            folder / "busy", (frame for frame, _ in rooms.walkers(PEOPLE, FILM_S).film(FPS)), FPS, ALL_IN_S
        )
        empty = save_film(folder / "empty", (frame for frame, _ in rooms.empty(2).film(FPS)), FPS)
        site = Site(folder, stack)
        print("sensors  people  zones  enrolled  clients |  cores  capture  identity    api  redis |", end="")
        print("   fps  dropped | events  p50 ms  p99 ms")
        with ExitStack() as playing:
            captures = [playing.enter_context(site.film(f"room{number}", busy)) for number in range(sensors)]
            time.sleep(ALL_IN_S)
            _grow_gallery(site, 10)
            _print(site, sensors, _measure(site, captures, 1, seconds))
            for number in range(sensors):
                site.draw_zones(f"room{number}")
            for enrolled, clients in ((10, 1), (10, 100), (100, 1), (1000, 1)):
                _grow_gallery(site, enrolled)
                _print(site, sensors, _measure(site, captures, clients, seconds))
        wait_for(lambda: not site.identity.metric("depthid_tracks"), "the rooms to be forgotten")
        with site.film("empty", empty) as capture:
            time.sleep(3)  # to learn the room
            _print(site, 1, _measure(site, [capture], 1, seconds))
        print(f"\npeak memory of `depthid capture` with six people: {_capture_memory_mb(site, busy):.0f} MB")
    runs_s = timeit.repeat(lambda: subprocess.run([*DEPTHID, "--help"], capture_output=True, check=True), number=1)
    print(f"`depthid --help`, median of five: {np.median(runs_s):.2f} s")


def _measure(site: Site, captures: Sequence[Depthid], clients: int, seconds: float) -> Load:
    parts = {"capture": captures, "identity": [site.identity], "api": [site.api], "redis": [site.redis]}

    def counts() -> np.ndarray:
        frames = sum(capture.metric("depthid_frames_total") for capture in captures)
        dropped = sum(capture.metric("depthid_frames_dropped_total") for capture in captures)
        return np.array([time.monotonic(), frames, dropped, site.identity.metric("depthid_bus_lost_total")])

    def spent_s() -> np.ndarray:
        return np.array([time.monotonic(), *(sum(map(cpu_s, servers)) for servers in parts.values())])

    with site.clients(clients) as latencies_s:
        counted, spent = counts(), spent_s()
        in_view = []
        for _ in range(4):
            time.sleep(seconds / 4)
            in_view.append(site.identity.metric("depthid_tracks") / len(captures))
        wall_s, *cpus_s = spent_s() - spent
        counted_s, frames, dropped, lost = counts() - counted
    return Load(
        cores={part: each_s / wall_s for part, each_s in zip(parts, cpus_s, strict=True)},
        fps=frames / counted_s / len(captures),
        dropped=(dropped + lost) / (frames + dropped),
        people=float(np.mean(in_view)),
        latencies_s=latencies_s,
        clients=clients,
    )


def _print(site: Site, sensors: int, load: Load) -> None:
    zones, enrolled = len(site.api.get("/v1/zones")["zones"]), site.identity.metric("depthid_gallery_people")
    capture, identity, api, redis = load.cores.values()
    row = f"{sensors:7}{load.people:8.1f}{zones:7}{enrolled:10.0f}{load.clients:9} |{sum(load.cores.values()):7.3f}"
    row += f"{capture:9.3f}{identity:10.3f}{api:7.3f}{redis:7.3f} |{load.fps:6.1f}{load.dropped:9.2%} |"
    row += f"{len(load.latencies_s) // load.clients:7}"
    latencies_ms = 1000 * np.percentile(load.latencies_s, [50, 99]) if load.latencies_s else ()
    print(row + "".join(f"{each:8.1f}" for each in latencies_ms), flush=True)


def _grow_gallery(site: Site, size: int) -> None:
    """Made-up people, whose templates match nobody."""
    rng = np.random.default_rng(size)
    with Database(site.data) as database, database.write() as connection:
        real = next(iter(samples.read_templates(connection, site.bundle.id).values()))
        patches = samples.read_patches(connection, samples.list_samples(connection)[0].sample_id)
        packed = [samples.pack_patches([patch]) for patch in patches[:SAMPLES]]
        for number in range(len(people.list_people(connection)), size):
            person = people.add_person(connection, f"person {number}", time.time())
            for blob in packed:
                sample_id = samples.add_sample(connection, person.person_id, blob, 1, time.time(), None)
                templates = rng.standard_normal(real.shape, np.float32)
                templates /= np.linalg.norm(templates, axis=1, keepdims=True)
                samples.save_templates(connection, sample_id, site.bundle.id, templates)
    wait_for(lambda: site.identity.metric("depthid_gallery_people") == size, "the gallery to arrive")
    time.sleep(2)  # the rows are of a steady load; `benchmarks.matching` times the swap


def _capture_memory_mb(site: Site, film: Path) -> float:
    """From a recording, because a film's frames would count."""
    path, count = site.folder / "busy.depthid", (ALL_IN_S + 2) * FPS
    with RecordingWriter(path) as writer:
        for _, frame in zip(range(count), load_film(film), strict=False):
            writer.write(frame)
    with site.recording(path) as capture:
        process, peak = psutil.Process(capture.process.pid), 0
        while capture.metric("depthid_frames_total") < count:
            time.sleep(0.25)
            peak = max(peak, process.memory_info().rss)
    return peak / 1e6


if __name__ == "__main__":
    typer.run(benchmark)
