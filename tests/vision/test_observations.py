from collections import Counter

import numpy as np
import pytest

from depthid.domain.observation import Flaw
from tests.support.figures import ADA, BO, CY, SHAPE, draw, walk
from tests.vision.rooms import FPS, Watcher, room_with


@pytest.mark.parametrize(
    ("end_m", "others", "board", "flaw"),
    [
        ((2.05, 3.0), (), None, Flaw.CUT),
        ((0.0, 3.4), (), (-0.6, 0.0, 2.4, 1.5), Flaw.OCCLUDED),
        ((0.0, 3.0), ((CY, -0.38, 3.0),), None, Flaw.MERGED),
        ((0.8, 4.9), (), None, Flaw.TOO_FAR),
    ],
)
def test_a_poor_view_says_why_and_is_embedded_unless_it_is_merged(end_m, others, board, flaw, bundle):
    watcher = Watcher(bundle)
    watcher.hold(0.5, board=board)
    (clear,) = watcher.hold(1, (BO, 1.0, 3.0), board=board).observations
    assert clear.flaws == ()
    watcher.play([[*people, *others] for people in walk(BO, (1.0, 3.0), end_m, 1.5, FPS)], board)
    watcher.hold(1, (BO, *end_m), *others, board=board)
    poor = [seen for sighting in watcher.sightings[-5:] for seen in sighting.observations if seen.track == clear.track]
    assert len(poor) == 5
    assert all(flaw in seen.flaws for seen in poor)
    assert any(seen.embedding is not None for seen in poor) == (flaw is not Flaw.MERGED)


def test_each_track_is_embedded_at_the_rate_and_in_one_batch(bundle):
    watcher = Watcher(bundle, fps=30, rate_hz=5)
    watcher.hold(3, (ADA, -1.0, 3.0), (BO, 0.0, 3.0), (CY, 1.0, 3.0))
    embedded = [[o.track for o in s.observations if o.embedding is not None] for s in watcher.sightings[30:]]
    assert Counter(track for tracks in embedded for track in tracks) == {1: 10, 2: 10, 3: 10}
    assert set(map(len, embedded)) == {0, 3}


def test_a_patch_comes_only_on_request_and_holds_the_person_alone():
    watcher, person = Watcher(), (BO, 0.5, 3.0)
    (seen,) = watcher.hold(1, person).observations
    assert seen.patch is None
    patch = watcher.see(room_with(person), patches_for={seen.track}).observations[0].patch
    (left, top), (height, width) = patch.origin_xy_px, patch.depth_mm.shape
    cut_out_mm, exact_mm = np.zeros(SHAPE, np.uint16), draw(person)
    cut_out_mm[top : top + height, left : left + width] = patch.depth_mm
    assert np.count_nonzero(cut_out_mm != exact_mm) < 0.02 * np.count_nonzero(exact_mm)
