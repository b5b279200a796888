"""`python -m benchmarks.service [--quick]`

Needs the train and dev extras, and redis-server. The rooms are simulated. Run it on idle cores.
"""

import subprocess
import tempfile
import time
import timeit
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from benchmarks.service.film import load_film
from benchmarks.service.load import ALL_IN_S, FPS, HEADING, measure, print_row, render_films
from benchmarks.service.site import Site
from depthid.sources.recordings.native import RecordingWriter
from depthid.store import people, samples
from depthid.store.database import Database
from tests.support.processes import DEPTHID
from tests.support.waiting import wait_for

SAMPLES = 3  # of each made-up person


def benchmark(
    quick: Annotated[bool, typer.Option("--quick", help="Measure for 4 s a row instead of 30.")] = False,
    sensors: Annotated[int, typer.Option(min=1, max=16, help="Each is a process that sees six people.")] = 4,
    films: Annotated[Path | None, typer.Option(help="Keeps the rendered frames, to use them again.")] = None,
) -> None:
    """Load the whole service, and report what it costs."""
    seconds = 4 if quick else 30
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        busy, empty = render_films(films or Path(name))
        site = Site(Path(name), stack)
        print(HEADING)
        with ExitStack() as playing:
            captures = [playing.enter_context(site.film(f"room{number}", busy)) for number in range(sensors)]
            time.sleep(ALL_IN_S)
            _grow_gallery(site, 10)
            print_row(site, sensors, measure(site, captures, 1, seconds))
            for number in range(sensors):
                site.draw_zones(f"room{number}")
            for enrolled, clients in ((10, 1), (10, 100), (100, 1), (1000, 1)):
                _grow_gallery(site, enrolled)
                print_row(site, sensors, measure(site, captures, clients, seconds))
        wait_for(lambda: not site.identity.metric("depthid_tracks"), "the rooms to be forgotten")
        with site.film("empty", empty) as capture:
            time.sleep(3)  # to learn the room
            print_row(site, 1, measure(site, [capture], 1, seconds))
        print(f"\npeak memory of `depthid capture` with six people: {_capture_memory_mb(site, busy):.0f} MB")
    runs_s = timeit.repeat(lambda: subprocess.run([*DEPTHID, "--help"], capture_output=True, check=True), number=1)
    print(f"`depthid --help`, median of five: {np.median(runs_s):.2f} s")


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
