import json
import shutil

import numpy as np
import pytest

from depthid.bundle.embedder import embed_patches
from depthid.bundle.manifest import INT8_FRAME_GRAPH, read_manifest, write_manifest
from depthid.bundle.model import DEFAULT_BUNDLE, Bundle
from depthid.domain.errors import InputError
from tests.sources.samples import depthid
from tests.support.figures import ADA, patches_of, stand

pytestmark = pytest.mark.slow
SMALL = ("--set", "bodies=6", "--set", "stills=4")


@pytest.fixture
def in_floats(tmp_path):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "floats", ignore=shutil.ignore_patterns(INT8_FRAME_GRAPH))
    write_manifest(folder, read_manifest(folder))
    return folder


def test_a_cpu_runs_the_copy_and_templates_stay_valid(in_floats, tmp_path):
    result = depthid("train", "int8", "--model", in_floats, "--out", tmp_path / "out", "--json", *SMALL)
    assert json.loads(result.out)["mean_cosine"] > 0.99
    before, after = Bundle(in_floats), Bundle(tmp_path / "out", provider="cpu")
    assert after.id == before.id
    exact, quick = (embed_patches(bundle, patches_of(stand(ADA, 0.2)))[0] for bundle in (before, after))
    assert 0.98 < exact @ quick / np.linalg.norm(exact) / np.linalg.norm(quick) < 0.99999

    (tmp_path / "out" / INT8_FRAME_GRAPH).write_bytes(b"cut short")
    with pytest.raises(InputError, match="checksum"):
        Bundle(tmp_path / "out")


def test_a_copy_that_strays_too_far_is_not_written(in_floats, tmp_path):
    result = depthid(
        "train", "int8", "--model", in_floats, "--out", tmp_path / "out", "--set", "least_cosine=1", *SMALL
    )
    assert result.status == 2
    assert "mean cosine" in result.err
    assert not (tmp_path / "out").exists()
