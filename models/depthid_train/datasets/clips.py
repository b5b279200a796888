"""A data set before it is read (takes) and after (clips of encoded images)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Bytes, Mask

Rows: TypeAlias = NDArray[np.int64]
DEPTH = "body depth"


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    """One person in one frame, encoded."""

    captured_at_s: float
    images: Mapping[str, Bytes]  # (C, H, W) by modality
    spoiled: bool = False  # known only in simulation


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    shots: Sequence[Shot]
    digests: Sequence[int] = ()  # of the raw frames that show the person, to find one recording under two names


@dataclass(frozen=True, slots=True)
class Take:
    """One recording of one person."""

    name: str
    person: str
    read: Callable[[], Reading]
    stamp: str = ""  # changes when its files do


@dataclass(frozen=True, slots=True)
class Protocol:
    """Which recordings train, validate and test. Without validation, a share of training is set aside."""

    title: str
    masks: str  # where the person's mask comes from
    frame_filter: str
    train: Sequence[Take]
    test: Sequence[Take] = ()
    validation: Sequence[Take] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    name: str
    person: str
    rows: Rows  # of the data set's arrays, in order of time; empty if the person was never seen well enough


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    """The images are mapped from disk, so only the rows in use take up memory."""

    key: str  # changes when the content does
    images: Bytes  # (N, C, H, W)
    times_s: NDArray[np.float64]  # (N,)
    spoiled: Mask  # (N,)
    train: Sequence[Clip]
    validation: Sequence[Clip]
    test: Sequence[Clip]
    conditions: Mapping[str, str]  # what a result must state

    @property
    def image_shape(self) -> tuple[int, int, int]:
        _, channels, height, width = self.images.shape
        return channels, height, width

    @property
    def people(self) -> list[str]:
        """Those in training, in the order of a classifier's rows."""
        return sorted({clip.person for clip in self.train})


def rows_of(clips: Sequence[Clip]) -> Rows:
    return np.concatenate([np.empty(0, np.int64), *(clip.rows for clip in clips)])


def labels_of(clips: Sequence[Clip], people: Sequence[str]) -> Rows:
    """Each frame's person, as an index into `people`, in the order of `rows_of`."""
    index = {person: number for number, person in enumerate(people)}
    return np.repeat(np.array([index[clip.person] for clip in clips], np.int64), [len(clip.rows) for clip in clips])


def windows_of(clips: Sequence[Clip], window: int) -> Rows:
    """(frames, window) rows that end at each frame, oldest first. A clip's first frame repeats, as in the service."""
    back = np.arange(window)[::-1]
    parts = [clip.rows[np.maximum(np.arange(len(clip.rows))[:, None] - back, 0)] for clip in clips]
    return np.concatenate([np.empty((0, window), np.int64), *parts])


def thinned(clips: Sequence[Clip], frames: int) -> list[Clip]:
    """At most `frames` of each clip, evenly spaced; 0 keeps all."""
    return [
        replace(clip, rows=clip.rows[(2 * np.arange(frames) + 1) * len(clip.rows) // (2 * frames)])
        if 0 < frames < len(clip.rows)
        else clip
        for clip in clips
    ]
