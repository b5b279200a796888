"""Real people of UTD-MHAD whose jacket or trousers give no reading. `pytest -s` prints the model card's counts."""

from collections import Counter

import numpy as np
import pytest
from scipy.io import loadmat

from depthid.bundle.model import Bundle
from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid_train.evaluation.footage import embedded, observe, templates_of
from depthid_train.evaluation.verdicts import Pass, judge

pytestmark = pytest.mark.slow

LENS, FPS = Intrinsics(285.6, 285.6, 160, 120), 30
GARMENTS = {"jacket": (0.17, 0.5), "trousers": (0.52, 0.95)}  # from and to, as shares of the height from the top
SUBJECTS = range(1, 9)


def sightings_of(folder, subject, action, trial, model, dark=(0, 0)):
    clip = np.moveaxis(loadmat(folder / f"a{action}_s{subject}_t{trial}_depth.mat")["d_depth"], 2, 0)
    clip = np.ascontiguousarray(clip, np.uint16)
    head, feet = np.flatnonzero(np.count_nonzero(clip[0], axis=1) > 3)[[0, -1]]
    top, bottom = (head + int(share * (feet - head)) for share in dark)
    clip[:, top:bottom] = 0
    frames = (Frame(number / FPS, depth_mm, LENS) for number, depth_mm in enumerate(clip))
    return observe(frames, model.manifest.rate_hz, segmented=True)


def test_dark_cloth_leaves_one_track_that_is_named_or_pending(real_data):
    folder, model, counts = real_data / "utd-mhad", Bundle(), Counter()
    people = tuple(
        EnrolledPerson(
            str(subject),
            np.concatenate([templates_of(sightings_of(folder, subject, n, 1, model), model) for n in (1, 2, 3)]),
        )
        for subject in SUBJECTS
    )
    for subject in SUBJECTS:
        for action in (1, 2):
            for garment, dark in GARMENTS.items():
                sightings = sightings_of(folder, subject, action, 2, model, dark)
                result = judge(Pass(str(subject), embedded(sightings, model), 0.0), model, Gallery(model.id, people))
                counts["split"] += len({seen.track for each in sightings for seen in each.observations}) != 1
                counts["ever_unknown"] += result.was_unknown
                counts["ever_misnamed"] += bool(result.names - {result.person})
                counts[f"named of 16 in dark {garment}"] += result.last_name == result.person
    print(f"\nDark cloth: {dict(counts)}")
    assert (counts["split"], counts["ever_unknown"], counts["ever_misnamed"]) == (0, 0, 0)
