"""A layout's name to its protocol, and a protocol to a data set that has been checked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import numpy as np

from depthid.domain.errors import InputError
from depthid_train.datasets.cache import Index, fill_cache, map_images
from depthid_train.datasets.clips import DEPTH, Clip, Dataset, Protocol, Take, rows_of
from depthid_train.datasets.generic import generic
from depthid_train.datasets.public import biwi, dpi_t, iit_pavis, utd_mhad
from depthid_train.datasets.tum_gaid import tum_gaid
from depthid_train.job import Job, fingerprint
from depthid_train.progress import warn
from depthid_train.recipes.schema import Data

LEAKED_SHARE = 0.5  # a clip with this share of its frames in an earlier split is the same recording


def dataset_folder(job: Job) -> Path:
    if job.dataset is None:
        raise InputError(f"recipe {job.name} needs --dataset DIR")
    if not job.dataset.is_dir():
        raise InputError(f"{job.dataset}: no such folder")
    return job.dataset


def find_protocol(job: Job, data: Data) -> Protocol:
    if data.layout == "simulated-walks":
        from depthid_train.datasets.simulated_walks import simulated_walks  # the only layout that needs torch

        return simulated_walks(data)
    layouts = {"generic": generic, "utd-mhad": utd_mhad, "biwi": biwi, "dpi-t": dpi_t, "iit-pavis": iit_pavis}
    layout = tum_gaid if data.layout == "tum-gaid" else layouts[data.layout]
    return layout(dataset_folder(job), job.options, data)


def require_test(protocol: Protocol) -> Protocol:
    if not protocol.test:
        raise InputError(
            f"{protocol.title}: has no test recordings; in the generic layout they are test/<person>/<recording>"
        )
    return protocol


def require_closed_set(protocol: Protocol) -> Protocol:
    """A classifier can name only the people that it was trained on."""
    people = {take.person for take in protocol.train}
    for take in protocol.test:
        if take.person not in people:
            raise InputError(f"{take.name}: {take.person} has no training recordings, which a closed-set recipe needs")
    return protocol


def read_dataset(protocol: Protocol, job: Job, data: Data, modality: str = DEPTH) -> Dataset:
    takes = [*protocol.train, *protocol.validation, *protocol.test]
    people = {take.person for take in protocol.train}
    if strangers := [take for take in protocol.validation if take.person not in people]:
        raise InputError(f"{strangers[0].name}: {strangers[0].person} has no training recordings")
    key = fingerprint(version("depthid"), data, job.options, [(take.name, take.person, take.stamp) for take in takes])
    folder = job.work / f"images-{key}"
    index = fill_cache(takes, folder)
    bounds = np.cumsum([0, *(len(take.times_s) for take in index.takes)])
    clips = [Clip(take.name, take.person, np.arange(*ends)) for take, ends in zip(takes, pairwise(bounds), strict=True)]
    cuts = (len(protocol.train), len(protocol.train) + len(protocol.validation))
    train, validation, test = clips[: cuts[0]], clips[cuts[0] : cuts[1]], clips[cuts[1] :]
    _refuse_leaks(takes, index, cuts)
    _refuse_unseen_people(train, test, clips)
    return Dataset(
        key=f"{key} {modality}",
        images=map_images(folder, index, modality),
        times_s=np.array([time_s for take in index.takes for time_s in take.times_s]),
        spoiled=np.array([flag for take in index.takes for flag in take.spoiled]),
        train=[clip for clip in train if clip.rows.size],
        validation=[clip for clip in validation if clip.rows.size],
        test=test,  # a test clip without a usable frame stays, and counts as a miss
        conditions={"data": protocol.title, "masks": protocol.masks, "frame filter": protocol.frame_filter},
    )


def _refuse_leaks(takes: Sequence[Take], index: Index, cuts: tuple[int, int]) -> None:
    """By content, so a copy is found under any name and in any format."""
    earlier: dict[int, str] = {}
    for start, end in pairwise((0, *cuts, len(takes))):
        split = list(zip(takes[start:end], index.takes[start:end], strict=True))
        for take, cached in split:
            shared = [earlier[digest] for digest in cached.digests if digest in earlier]
            if shared and len(shared) >= LEAKED_SHARE * len(cached.digests):
                raise InputError(
                    f"{take.name}: has the same frames as {shared[0]}; a recording may be in only one split"
                )
        earlier |= {digest: take.name for take, cached in split for digest in cached.digests}


def _refuse_unseen_people(train: Sequence[Clip], test: Sequence[Clip], clips: Sequence[Clip]) -> None:
    seen = {clip.person for clip in train if clip.rows.size}
    for clip in train:
        if clip.person not in seen:
            raise InputError(
                f"{clip.name}: no usable view of {clip.person} here or in their other training recordings; the whole"
                " body must be in view (if the background is already zero, give --segmented)"
            )
    if test and not rows_of(test).size:
        raise InputError(f"{test[0].name}: no usable view of a person here or in any other test recording")
    if empty := [clip.name for clip in clips if not clip.rows.size]:
        warn(f"{len(empty)} recordings have no usable view of a person, such as {empty[0]}")


def for_training(dataset: Dataset, validation_share: float) -> Dataset:
    """With validation clips: if the layout has none, each person's last recordings, or the end of their only one."""
    if len(dataset.people) < 2:
        raise InputError(f"training needs at least two people, but only {dataset.people[0]} has recordings")
    if dataset.validation:
        return dataset
    by_person = defaultdict(list)
    for clip in dataset.train:
        by_person[clip.person].append(clip)
    train, validation = [], []
    for clips in by_person.values():
        units = len(clips) if len(clips) > 1 else len(clips[0].rows)
        kept = max(1, units - max(1, round(units * validation_share)))
        train += clips[:kept] if len(clips) > 1 else [replace(clips[0], rows=clips[0].rows[:kept])]
        validation += clips[kept:] if len(clips) > 1 else [replace(clips[0], rows=clips[0].rows[kept:])]
    if not rows_of(validation).size:
        raise InputError("every person has only one usable frame, which leaves nothing to validate on")
    return replace(dataset, train=train, validation=[clip for clip in validation if clip.rows.size])


def describe_size(dataset: Dataset) -> str:
    splits = {"training": dataset.train, "validation": dataset.validation, "test": dataset.test}
    sizes = [f"{name} {len(clips)} clips ({len(rows_of(clips))} frames)" for name, clips in splits.items() if clips]
    return f"{len(dataset.people)} people; {', '.join(sizes)}"
