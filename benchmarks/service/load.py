"""The load, which stays the same from release to release, and what it costs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.service.film import save_film
from benchmarks.service.site import Site, cpu_s
from tests.support.processes import Depthid

FPS = 30
PEOPLE = 6
ALL_IN_S = 8  # when the last of them has walked in
FILM_S = 18
HEADING = (
    "sensors  people  zones  enrolled  clients |  cores  capture  identity    api  redis |"
    "   fps  dropped | events  p50 ms  p99 ms"
)


@dataclass(frozen=True)
class Load:
    cores: dict[str, float]
    fps: float  # of each sensor
    dropped: float  # share of the frames, at capture or on the bus
    people: float  # in each sensor's view
    latencies_s: list[float]
    clients: int

    @property
    def ms_a_frame(self) -> float:
        """Of all processes, for one frame of every sensor. Dropping frames cannot flatter it."""
        return 1000 * sum(self.cores.values()) / self.fps


def render_films(folder: Path) -> tuple[Path, Path]:
    """A busy room and an empty one, unless the folder has them already."""
    busy, empty = folder / "busy", folder / "empty"
    if not (busy.exists() and empty.exists()):
        from depthid_train.simulator.bodies import BodyModel
        from depthid_train.simulator.scenarios import Scenarios

        folder.mkdir(parents=True, exist_ok=True)
        rooms = Scenarios(BodyModel())
        save_film(busy, (frame for frame, _ in rooms.walkers(PEOPLE, FILM_S).film(FPS)), FPS, ALL_IN_S)
        save_film(empty, (frame for frame, _ in rooms.empty(2).film(FPS)), FPS)
    return busy, empty


def measure(site: Site, captures: Sequence[Depthid], clients: int, seconds: float) -> Load:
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


def print_row(site: Site, sensors: int, load: Load) -> None:
    zones, enrolled = len(site.api.get("/v1/zones")["zones"]), site.identity.metric("depthid_gallery_people")
    capture, identity, api, redis = load.cores.values()
    row = f"{sensors:7}{load.people:8.1f}{zones:7}{enrolled:10.0f}{load.clients:9} |{sum(load.cores.values()):7.3f}"
    row += f"{capture:9.3f}{identity:10.3f}{api:7.3f}{redis:7.3f} |{load.fps:6.1f}{load.dropped:9.2%} |"
    row += f"{len(load.latencies_s) // load.clients:7}"
    latencies_ms = 1000 * np.percentile(load.latencies_s, [50, 99]) if load.latencies_s else ()
    print(row + "".join(f"{each:8.1f}" for each in latencies_ms), flush=True)
