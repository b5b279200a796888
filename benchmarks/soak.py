"""`python -m benchmarks.soak [--frames N]`: does memory stay flat? Exits 1 if it does not.

The demo's simulated room, in which people come and go, plays as fast as it can through capture, Redis, identity and the
API, with a WebSocket client listening. Its frames are decoded once, and every stage does all its work on each one.
Needs Linux, the dev extra and redis-server.
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from benchmarks.service.film import save_film
from benchmarks.service.site import Site
from depthid.cli.demo import demo_scene
from depthid.sources.recordings.recording import open_recording
from tests.support.servers import Server

WARM_UP_SHARE = 0.2  # in which the capped streams and SQLite's cache fill
MAX_GROWTH = 0.05


def soak(frames: Annotated[int, typer.Option(min=100, help="A few thousand try the benchmark out.")] = 200_000) -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        scene = open_recording(demo_scene())
        film = save_film(Path(name) / "film", scene, scene.fps)
        site = Site(Path(name), stack)
        capture = stack.enter_context(site.film("room", film, "--no-paced"))
        site.draw_zones("room")
        stack.enter_context(site.clients(1))
        parts = {"capture": capture, "identity": site.identity, "api": site.api, "redis": site.redis}
        # Memory rises and falls with the people in view, so peaks are compared with peaks.
        warm_mb = peak_mb = np.zeros(len(parts))
        started_s, done = time.monotonic(), 0
        with typer.progressbar(length=frames) as bar:
            while done < frames:
                time.sleep(1)
                now_mb = np.array([_own_memory_mb(server) for server in parts.values()])
                if done < WARM_UP_SHARE * frames:
                    warm_mb = np.maximum(warm_mb, now_mb) if done >= WARM_UP_SHARE * frames / 2 else now_mb
                else:
                    peak_mb = np.maximum(peak_mb, now_mb)
                bar.update((done := int(capture.metric("depthid_frames_total"))) - bar.pos)
        peak_mb = np.maximum(peak_mb, now_mb)  # a short run can end within its first second after warm-up
        tracks = site.api.metric("depthid_events_total", type="track.ended")
        events, lost = site.api.metric("depthid_events_total"), site.identity.metric("depthid_bus_lost_total")
    print(f"{done} frames in {time.monotonic() - started_s:.0f} s: {tracks:.0f} tracks, {events:.0f} events, ", end="")
    print(f"{lost:.0f} reports lost\nprocess   MB at the end of warm-up  later peak     end  growth")
    growths = peak_mb / warm_mb - 1
    for part, *row in zip(parts, warm_mb, peak_mb, now_mb, growths, strict=True):
        print("{:10}{:24.1f}{:12.1f}{:8.1f}{:8.1%}".format(part, *row))
    raise typer.Exit(int(growths.max() > MAX_GROWTH))


def _own_memory_mb(server: Server) -> float:
    """Resident memory without mapped files: the libraries and the film would hide a small leak."""
    memory = psutil.Process(server.process.pid).memory_info()
    return (memory.rss - memory.shared) / 1e6


if __name__ == "__main__":
    typer.run(soak)
