import math

import pytest

from depthid.people.enrolment.coverage import View, measure_coverage
from tests.support.figures import ADA, patches_of, stand, walk

WALKS = {
    View.FRONT: ((0, 4), (0, 2.4)),
    View.BACK: ((0.8, 2.4), (1.2, 4)),
    View.LEFT: ((1, 3), (-1, 3)),
    View.RIGHT: ((-1, 3), (1, 3)),
}


def walked(view):
    return patches_of(walk(ADA, *WALKS[view], seconds=1.5))


@pytest.mark.parametrize("view", View)
def test_a_walk_shows_one_side(view):
    coverage = measure_coverage(walked(view))
    assert set(coverage.missing) == set(View) - {view}
    assert coverage.one_view


def test_four_walks_are_enough():
    coverage = measure_coverage(*map(walked, View))
    assert coverage.enough
    assert not coverage.one_view
    assert coverage.seconds == pytest.approx(5.5, abs=0.5)


def test_standing_still_claims_no_side():
    coverage = measure_coverage(patches_of(stand(ADA)))
    assert (coverage.missing, coverage.one_view) == (tuple(View), True)


def test_turning_on_the_spot_is_more_than_one_view():
    coverage = measure_coverage(patches_of([[(ADA, 0.0, 2.8, math.tau * n / 40)] for n in range(40)]))
    assert (coverage.missing, coverage.one_view) == (tuple(View), False)


def test_time_out_of_view_is_neither_seen_nor_walked():
    script = stand(ADA, 0.8, at=(-1, 3)) + stand(ADA, 4, at=(1, 3))
    patches = patches_of(script)
    coverage = measure_coverage(patches[:6] + patches[-6:])
    assert coverage.seconds < 2
    assert sum(coverage.views.values()) == 0


@pytest.mark.parametrize("count", [0, 1])
def test_next_to_nothing_is_no_error(count):
    coverage = measure_coverage(patches_of(stand(ADA, 0.2))[:count])
    assert (coverage.frames, coverage.seconds, coverage.enough) == (count, 0, False)
