"""A stretch of life in the simulated home, as the vision stage saw it. That is most of the cost, so it is kept."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from depthid import vision
from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Patch
from depthid.people.enrolment.collecting import collect_sample
from depthid.recognition.sample import embed_sample
from depthid.vision.observer import Observer, ObserverOptions
from depthid_train import simulator
from depthid_train.evaluation.tracking_scores import Step
from depthid_train.job import fingerprint
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.home import PLACEMENTS, SEATS, Home
from depthid_train.simulator.home_life import come_and_go, enrolment_walk, live
from depthid_train.simulator.outfits import dress

RESIDENTS, VISITORS = 5, 3
STAY_S, AWAY_S = (20.0, 90.0), (40.0, 240.0)
ENROLMENT_FPS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Day:
    steps: dict[str, list[Step]]  # by sensor; the sensors' frames are simultaneous
    samples: dict[str, Sequence[Patch]]  # by resident, each called by their number in the truth

    def gallery(self, bundle: Bundle) -> Gallery:
        people = (EnrolledPerson(name, embed_sample(bundle, each).templates()) for name, each in self.samples.items())
        return Gallery(bundle.id, tuple(people))


def film_day(model: BodyModel, bundle: Bundle, seed: int, seconds: float, fps: float) -> Day:
    """The residents are enrolled from one walk in the hall, in other clothes."""
    rng, free_seats = np.random.default_rng(seed), list(range(len(SEATS)))
    bodies = [model.body(FIRST_UNSEEN_SEED + 100 * seed + 2 * number) for number in range(RESIDENTS + VISITORS)]
    samples: dict[str, Sequence[Patch]] = {}
    for number, body in enumerate(bodies[:RESIDENTS], 1):
        walker = enrolment_walk(body, dress(model, body, 0), rng)
        frames = Home(float(walker.route.times_s[-1]), [walker], seed).film("hall", ENROLMENT_FPS)
        samples[str(number)] = collect_sample([frame for frame, _ in frames], bundle, ObserverOptions()).patches
    errands = [come_and_go(rng, free_seats, STAY_S, AWAY_S) for _ in bodies]
    home = Home(seconds, live([(body, dress(model, body, 1)) for body in bodies], errands, seconds, rng), seed)
    return Day({sensor: watch_room(home, sensor, bundle, fps) for sensor in PLACEMENTS}, samples)


def watch_room(home: Home, sensor: str, bundle: Bundle | None, fps: float) -> list[Step]:
    observer = Observer(bundle)
    return [(observer.observe(frame), truth.people) for frame, truth in home.film(sensor, fps)]


def kept(folder: Path, conditions: object, film: Callable[[], Day]) -> Day:
    """Filmed again whenever the conditions, the simulator or the vision stage have changed."""
    sources = [path for package in (vision, simulator) for path in sorted(Path(package.__path__[0]).rglob("*.py"))]
    sources += sorted((Path(vision.__path__[0]).parent / "assets").glob("*.onnx"))  # the vision stage's networks
    path = folder / f"home-{fingerprint(conditions, [zlib.crc32(each.read_bytes()) for each in sources])}.msgpack"
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.write_bytes(msgspec.msgpack.encode(film(), enc_hook=_from_numpy))
        partial.replace(path)
    return read_day(path)


def read_day(path: Path) -> Day:
    return msgspec.msgpack.decode(path.read_bytes(), type=Day, dec_hook=_to_array)


def _from_numpy(value: np.ndarray | np.generic) -> object:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _to_array(_: type, value: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, content = value
    return np.frombuffer(content, dtype).reshape(shape).copy()
