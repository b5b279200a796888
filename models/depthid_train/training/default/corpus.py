"""Simulated images on disk, rendered once and resumed after a kill."""

import functools
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import torch

from depthid.bundle.encoding import IMAGE_SHAPES, encode
from depthid.domain.arrays import Bytes
from depthid.domain.observation import Patch
from depthid_train.progress import progress_bar
from depthid_train.simulator.activities import draw_run, perform
from depthid_train.simulator.bodies import Body, BodyModel, with_weight_change
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.populations import ADULTS, ELDERLY, YOUNG_MEN, YOUNG_WOMEN
from depthid_train.simulator.shots import draw_viewpoint, spoil
from depthid_train.simulator.skeleton import Figure

# Half come from narrow populations, in which height, sex and age tell nobody apart.
POPULATION_SHARES = {ADULTS: 0.5, YOUNG_MEN: 0.22, YOUNG_WOMEN: 0.18, ELDERLY: 0.1}
COAT_HABITS = {0.1: 0.55, 0.35: 0.3, 0.75: 0.15}  # how often someone wears one: the share of people who do so
WEIGHT_SPREAD_KG = 2.5


def stills(body_seed: int, *, seed: int, outfits: int, count: int) -> list[Patch]:
    """Unrelated frames of one body, spread over its outfits. The last is spoiled."""
    rng = np.random.default_rng([seed, body_seed])
    wardrobe = _wardrobe(body_seed, outfits, rng)
    patches = [draw_run(*wardrobe[index % outfits], [0.0], rng)[0] for index in range(count)]
    return [*patches[:-1], spoil(patches[-1], rng)]


def runs(body_seed: int, *, seed: int, rate_hz: float, steps: int, probes: int) -> list[Patch]:
    """Runs with uneven gaps: a clean one to enrol, then partly spoiled probes in other outfits, poses and views."""
    rng, patches = np.random.default_rng([seed, body_seed]), []
    for outfit, (body, figure) in enumerate(_wardrobe(body_seed, 1 + probes, rng)):
        times_s = np.cumsum(rng.geometric(0.7, steps)) / rate_hz
        run = draw_run(body, figure, times_s.tolist(), rng, enrols=not outfit)
        spoiled_share = rng.uniform(0, 0.5) if outfit else 0.0
        patches += [spoil(patch, rng) if rng.random() < spoiled_share else patch for patch in run]
    return patches


def walks(body_seed: int, *, seed: int, rate_hz: float, steps: int, probes: int) -> list[Patch]:
    """Unbroken walks before a wall sensor, in which a gait can be seen. Every other one is in a coat."""
    rng, patches = np.random.default_rng([seed, body_seed]), list[Patch]()
    body, times_s = _wardrobe(body_seed, 1, rng)[0][0], [step / rate_hz for step in range(steps)]
    for outfit in range(1 + probes):
        figure, view = dress(_body_model(), body, outfit, coat=outfit % 2 == 1), draw_viewpoint(rng, "wall")
        patches += perform(body, figure, "walk", view, rng.uniform(0, 360), times_s, rng)
    return patches


def _wardrobe(body_seed: int, outfits: int, rng: np.random.Generator) -> list[tuple[Body, Figure]]:
    """One person on several days. On the last, their weight has changed."""
    model, family = _body_model(), np.random.default_rng([body_seed // 2, 4])
    population = list(POPULATION_SHARES)[family.choice(len(POPULATION_SHARES), p=list(POPULATION_SHARES.values()))]
    body, coat_share = model.body(body_seed, population), rng.choice(list(COAT_HABITS), p=list(COAT_HABITS.values()))
    days = [body] * (outfits - 1) + [with_weight_change(body, rng.normal(0, WEIGHT_SPREAD_KG))]
    return [(day, dress(model, day, outfit, coat=rng.random() < coat_share)) for outfit, day in enumerate(days)]


def render_corpus(
    path: Path, draw: Callable[[int], list[Patch]], body_seeds: range, per_body: int, workers: int
) -> Bytes:
    """(bodies, per_body, C, H, W) images, mapped from `path` so that they need not fit in memory."""
    shape = (len(body_seeds), per_body, *IMAGE_SHAPES["metric"])
    counter = path.with_suffix(".done")
    done = counter.stat().st_size if counter.exists() else 0
    if done < len(body_seeds):
        bar = progress_bar(f"simulating {path.stem}", len(body_seeds), done)
        with _mapping(workers) as each, bar as advance, counter.open("ab", 0) as tally:
            images = np.lib.format.open_memmap(path, "r+" if done else "w+", np.uint8, shape)
            for index, block in enumerate(each(functools.partial(_encoded, draw), body_seeds[done:]), done):
                images[index] = block
                tally.write(b".")
                advance("")
    corpus: Bytes = np.load(path, mmap_mode="r")
    return corpus


@contextmanager
def _mapping(workers: int) -> Iterator[Callable[..., Iterator[Bytes]]]:
    """`map`, over some processes. Each takes seconds to load PyTorch and Anny, so a lone worker is this one."""
    if workers == 1:
        yield map
        return
    _body_model()  # fills Anny's cache once, before the workers race to do so
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _use_one_thread)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


@functools.cache
def _body_model() -> BodyModel:
    return BodyModel()


def _use_one_thread() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def _encoded(draw: Callable[[int], list[Patch]], body_seed: int) -> Bytes:
    return encode(draw(body_seed), "metric")
