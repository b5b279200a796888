from dataclasses import replace

import numpy as np
import pytest

from tests.support.figures import BO, patches_of, stand


@pytest.mark.parametrize("range_m", [2.2, 4.0])
def test_the_span_is_what_was_seen_of_the_body_at_any_range(range_m):
    [patch] = patches_of(stand(BO, 0.1, at=(0, range_m)))
    rows = np.linspace(0, 1, len(patch.depth_mm))[:, None]
    kept = {1: rows >= 0, 0.5: rows < 0.5, 0.7: (rows < 0.2) | (rows > 0.5), 0: rows < 0}
    for share, is_kept in kept.items():
        exposure = replace(patch, depth_mm=patch.depth_mm * is_kept).exposure()
        assert exposure.span_m == pytest.approx(share * BO.height_m, abs=0.12)
    assert patch.exposure().steepness < 0.1
