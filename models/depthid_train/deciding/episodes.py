"""Embedded sites, and the galleries and visits that are drawn from them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import expit, logit

from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.looks import unit
from depthid.recognition.sample import EmbeddedSample, embed_sample
from depthid.store.samples import pack_patches, unpack_patches
from depthid_train.deciding.sites import SAMPLES, VISITS, SimulatedSite, film_site
from depthid_train.job import fingerprint
from depthid_train.progress import progress_bar
from depthid_train.simulator.bodies import BodyModel

GALLERY_SIZES = (1, 2, 3, 4, 6, 8, 12, 20)
VISITS_A_SIDE = 10  # of enrolled people in an episode, and as many of strangers
SAMPLE_COUNTS = (2, 4, 4, 4, 4, 4)
USUAL_SHARE = 0.65  # of visits, in which people do what they did to enrol
VIEWS_SEEN = (2, 4, 8, 12, 12)
FOREIGN_SHARE = 0.7
LONG_SHARE = 0.2
MOST_LIKENESS = 0.55
MOST_STRETCH = 3.0
MOST_BY_ASPECT = 0.7
MOST_QUIRK = 0.6
MOST_SHYNESS = 6.0
BUILDS, MOST_BUILD = 10, 0.7
ASPECTS = SAMPLES + len(VISITS)


@dataclass(frozen=True, slots=True, eq=False)
class Resident:
    samples: list[EmbeddedSample]
    visits: list[EmbeddedSample]
    faces_sensor: bool


@dataclass(frozen=True, slots=True, eq=False)
class GalleryEpisode:
    gallery: Gallery
    visits: list[EmbeddedSample]
    truths: list[int]  # places in the gallery; one past its end for a stranger


def embed_sites(
    sites: Sequence[SimulatedSite], first_seed: int, people: int, bundle: Bundle, work: Path
) -> list[list[Resident]]:
    """Each site's people. Their patches stay in `work`, so another bundle need only embed them."""
    make_model, rate_hz, embedded = functools.cache(BodyModel), bundle.manifest.rate_hz, []
    with progress_bar("simulating sites", len(sites)) as advance:
        for number, site in enumerate(sites):
            # Even seeds only: an odd one is a deliberate twin of its neighbour.
            seeds = range(first_seed + 1000 * number, first_seed + 1000 * number + 2 * people, 2)
            path = work / f"site-{fingerprint(site, seeds, rate_hz)}.msgpack"
            if not path.exists():
                filmed = film_site(site, make_model(), seeds, rate_hz)
                packed = [[list(map(pack_patches, runs)) for runs in (each.samples, each.visits)] for each in filmed]
                path.with_suffix(".part").write_bytes(msgspec.msgpack.encode(packed))
                path.with_suffix(".part").replace(path)
            embedded.append([_resident(parts, site, bundle) for parts in msgspec.msgpack.decode(path.read_bytes())])
            advance(str(site))
    return embedded


def _resident(parts: Sequence[Sequence[bytes]], site: SimulatedSite, bundle: Bundle) -> Resident:
    samples, visits = ([embed_sample(bundle, unpack_patches(run)) for run in runs] for runs in parts)
    return Resident(samples, visits, site.facing)


def draw_episodes(
    sites: Sequence[Sequence[Resident]], count: int, rng: np.random.Generator
) -> Iterator[GalleryEpisode]:
    for number in range(count):
        people = sites[number % len(sites)]
        people = [people[index] for index in rng.permutation(len(people))]
        enrolled = min(int(rng.choice(GALLERY_SIZES)), len(people) * 2 // 3)
        lens = Foreignness.draw(people[0].samples[0].states.shape[1], rng)
        people = [lens.show(person, rng) for person in people[: enrolled + VISITS_A_SIDE]]
        # Now and then the parts are swapped, for a visit that is long and shows every side.
        is_long = rng.random() < LONG_SHARE
        count_each = int(rng.integers(1, 3)) if is_long else int(rng.choice(SAMPLE_COUNTS))
        gallery = []
        for place, person in enumerate(people[:enrolled]):
            samples = person.visits[:2] if is_long else person.samples
            chosen = [samples[index] for index in rng.permutation(len(samples))[:count_each]]
            gallery.append(EnrolledPerson(str(place), np.concatenate([sample.templates() for sample in chosen])))
        visitors = rng.integers((0, enrolled), (enrolled, len(people)), (VISITS_A_SIDE, 2)).ravel().tolist()
        visits = [joined(people[who].samples) if is_long else _any_visit(people[who], rng) for who in visitors]
        yield GalleryEpisode(Gallery("", tuple(gallery)), visits, [min(i, enrolled) for i in visitors])


@dataclass(frozen=True, slots=True, eq=False)
class Foreignness:
    """What an unfamiliar site does to a model that knows only simulated ones.

    Everyone gains something in common, which partly depends on the aspect: the side or posture in which they are seen.
    The more they do, the fewer are the directions along which they differ, and the less one aspect of a person says of
    another. People of one build become look-alikes, and the gate opens less for everyone.
    The rule cannot know by how much, so it is fitted over a wide range of each.
    """

    stretch: np.ndarray  # (E, E)
    common: np.ndarray  # (ASPECTS, E)
    builds: np.ndarray  # (BUILDS, E); people who have one in common are look-alikes
    quirk: float  # the length of what is particular to one aspect of one person
    shyness: float  # taken from the gate's logit, however good the view

    @classmethod
    def draw(cls, size: int, rng: np.random.Generator) -> "Foreignness":
        foreignness = rng.random() * (rng.random() < FOREIGN_SHARE)
        axes = np.linalg.qr(rng.normal(size=(size, rng.integers(4, 16))))[0]
        stretch = np.eye(size) + MOST_STRETCH * foreignness**2 * rng.random() * axes @ axes.T
        stretch /= np.sqrt(np.square(stretch).sum() / size)
        likeness, by_aspect = MOST_LIKENESS * foreignness, rng.uniform(0, MOST_BY_ASPECT)
        common = np.sqrt(1 - by_aspect) * rng.normal(size=size) + np.sqrt(by_aspect) * rng.normal(size=(ASPECTS, size))
        common *= 0.85 * np.sqrt(likeness / (1 - likeness) / size)
        quirk, shyness = MOST_QUIRK * foreignness * rng.random(), MOST_SHYNESS * foreignness * rng.random()
        builds = rng.normal(size=(BUILDS, size)) * MOST_BUILD * np.sqrt(foreignness / size)
        return cls(stretch.astype(np.float32), common.astype(np.float32), builds.astype(np.float32), quirk, shyness)

    def show(self, person: Resident, rng: np.random.Generator) -> Resident:
        size = len(self.stretch)
        quirks = rng.standard_normal((ASPECTS, size), np.float32) * np.float32(self.quirk / np.sqrt(size))
        quirks += self.builds[rng.integers(BUILDS)]
        sides = 1 if person.faces_sensor else SAMPLES

        def seen(run: EmbeddedSample, aspect: int) -> EmbeddedSample:
            states = unit((run.states + quirks[aspect]) @ self.stretch + self.common[aspect])
            return replace(run, states=states, attention=expit(logit(run.attention) - self.shyness))

        samples = [seen(run, side % sides) for side, run in enumerate(person.samples)]
        aspects = [int(rng.integers(sides)) if kind == VISITS[0] else SAMPLES + n for n, kind in enumerate(VISITS)]
        return replace(person, samples=samples, visits=list(map(seen, person.visits, aspects)))


def joined(samples: Sequence[EmbeddedSample]) -> EmbeddedSample:
    """One after the other, as one track."""
    states, period_s = np.concatenate([sample.states for sample in samples]), samples[0].times_s[1]
    return EmbeddedSample(
        tuple(step * period_s for step in range(len(states))),
        states,
        np.concatenate([sample.attention for sample in samples]),
        [exposure for sample in samples for exposure in sample.exposures],
    )


def _any_visit(person: Resident, rng: np.random.Generator) -> EmbeddedSample:
    usual = VISITS.count(VISITS[0])
    place = rng.integers(usual) if rng.random() < USUAL_SHARE else rng.integers(usual, len(VISITS))
    visit, views = person.visits[place], int(rng.choice(VIEWS_SEEN))
    return EmbeddedSample(visit.times_s[:views], visit.states[:views], visit.attention[:views], visit.exposures[:views])
