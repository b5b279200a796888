from dataclasses import replace

import numpy as np
import pytest

from depthid.store import samples
from depthid.store.database import Database, StorageError
from depthid.store.people import add_person, delete_person
from tests.support.figures import ADA, patches_of, stand

PATCHES = patches_of(stand(ADA, seconds=0.4))
ROWS = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def connection(tmp_path):
    with Database(tmp_path) as database, database.write() as opened:
        yield opened


@pytest.fixture
def ada(connection):
    return add_person(connection, "ada", 0.0).person_id


def add(connection, person_id, packed=None):
    return samples.add_sample(connection, person_id, packed or samples.pack_patches(PATCHES), 3, 5.0, "hall")


def test_patches_come_back_exactly(connection, ada):
    extreme = np.array([[0, 1, 65535], [256, 255, 4500]], np.uint16).T
    patches = [*PATCHES, replace(PATCHES[0], depth_mm=extreme, floor=None, origin_xy_px=(np.int64(3), 4))]
    packed = samples.pack_patches(patches)
    assert len(packed) < sum(patch.depth_mm.nbytes for patch in patches) / 2
    for read, written in zip(samples.read_patches(connection, add(connection, ada, packed)), patches, strict=True):
        np.testing.assert_array_equal(read.depth_mm, written.depth_mm, strict=True)
        for field in ("captured_at_s", "origin_xy_px", "intrinsics", "floor"):
            assert getattr(read, field) == getattr(written, field)


def test_the_same_sample_is_kept_once(connection, ada):
    first = add(connection, ada)
    assert add(connection, ada) is None
    assert samples.list_samples(connection, ada) == [samples.StoredSample(first, ada, 5.0, "hall", 3)]


def test_templates_of_different_bundles_never_mix(connection, ada):
    sample_id = add(connection, ada)
    samples.save_templates(connection, sample_id, "old", ROWS)
    np.testing.assert_array_equal(samples.read_templates(connection, "old")[ada], ROWS, strict=True)
    assert samples.read_templates(connection, "new") == {}
    assert samples.samples_without_templates(connection, "new") == [sample_id]
    assert samples.samples_without_templates(connection, "old") == []


def test_templates_move_with_their_sample(connection, ada):
    sample_id, bo = add(connection, ada), add_person(connection, "bo", 0.0).person_id
    samples.save_templates(connection, sample_id, "bundle", ROWS)
    assert samples.move_sample(connection, sample_id, bo)
    assert list(samples.read_templates(connection, "bundle")) == [bo]


def test_nothing_of_a_deleted_person_stays_or_comes_back(connection, ada):
    sample_id = add(connection, ada)
    samples.save_templates(connection, sample_id, "old", ROWS)
    delete_person(connection, ada)
    samples.save_templates(connection, sample_id, "new", ROWS)
    assert samples.read_patches(connection, sample_id) == ()
    assert connection.execute("SELECT count(*) FROM templates").fetchone()[0] == 0


@pytest.mark.parametrize(("spoil", "cause"), [(lambda b: b[:-9], "damaged"), (lambda b: b"\x09" + b[1:], "newer")])
def test_an_unreadable_sample_says_why(connection, ada, spoil, cause):
    sample_id = add(connection, ada, spoil(samples.pack_patches(PATCHES)))
    with pytest.raises(StorageError, match=f"sample {sample_id}.*{cause}"):
        samples.read_patches(connection, sample_id)
