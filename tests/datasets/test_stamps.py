"""A kept work folder must not serve images of files that have since changed."""

import pytest

from depthid.sources.options import RecordingOptions
from depthid_train.datasets.generic import generic
from depthid_train.recipes.schema import Data

FILES = ("walk_depth.npy", "walk_mask.npy", "flat/0.png", "nested/depth/0.png")


@pytest.mark.parametrize("changed", FILES)
def test_a_change_to_any_file_of_a_recording_changes_its_stamp(tmp_path, changed):
    def stamps():
        return [take.stamp for take in generic(tmp_path, RecordingOptions(), Data()).train]

    for path in (tmp_path / "train/ada" / name for name in FILES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"old")
    before = stamps()
    (tmp_path / "train/ada" / changed).write_bytes(b"newer")
    assert sum(old != new for old, new in zip(before, stamps(), strict=True)) == 1
