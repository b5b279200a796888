"""What can be had with no learning at all. On clips of one day it is a lot, and a model's figure means little alone."""

from collections.abc import Sequence

import numpy as np

from depthid.domain.arrays import Floats
from depthid.recognition.looks import unit
from depthid_train.datasets.clips import Clip, Dataset
from depthid_train.evaluation.metrics import Predictions


def pixel_scores(dataset: Dataset, enrolled: Sequence[Clip], probes: Sequence[Clip]) -> Predictions:
    """The cosine between clips' mean images, less the enrolled ones' mean. A person scores as their nearest clip."""
    templates, queries = (np.stack([_mean_image(dataset, clip) for clip in clips]) for clips in (enrolled, probes))
    common = templates.mean(axis=0)
    cosines = unit(queries - common) @ unit(templates - common).T
    owners = np.array([clip.person for clip in enrolled])
    people = sorted(set(owners.tolist()))
    scores = np.stack([cosines[:, owners == person].max(axis=1) for person in people], axis=1).astype(np.float64)
    scores[[not clip.rows.size for clip in probes]] = -np.inf
    return Predictions(people, [clip.name for clip in probes], [clip.person for clip in probes], scores)


def _mean_image(dataset: Dataset, clip: Clip) -> Floats:
    return np.asarray(dataset.images[clip.rows].sum(axis=0).ravel() / max(clip.rows.size, 1), np.float32)
