import numpy as np
from msgspec.structs import replace

from depthid.bundle.manifest import write_manifest
from depthid.bundle.model import Bundle
from depthid.vision.encoding import encode
from depthid_train.datasets.clips import Clip, Dataset
from depthid_train.evaluation.gallery import gallery_scores
from tests.support.figures import Figure, patches_of, stand
from tests.support.stand_in import make_stand_in


def test_a_probe_that_stands_in_for_a_stranger_scores_as_a_real_one_would(tmp_path):
    manifest = make_stand_in(tmp_path).manifest
    write_manifest(tmp_path, replace(manifest, rule=replace(manifest.rule, rival_weight=0.5, rival_floor=0.0)))
    look_alikes = [patches_of(stand(Figure(height_m), 0.1))[0] for height_m in (1.70, 1.73, 1.78)]
    clips = [Clip(name, name, np.array([row])) for row, name in enumerate("abc")]
    dataset = Dataset("", encode(look_alikes, "metric"), np.zeros(3), None, clips, [], [], {})
    enrolled, stranger = (gallery_scores(Bundle(tmp_path), dataset, known, clips[:1]) for known in (clips, clips[1:]))
    np.testing.assert_allclose(enrolled.rival_scores(), stranger.scores.max(axis=1), atol=1e-6)
    assert enrolled.rival_scores()[0] > enrolled.scores[0, 1:].max() + 0.05  # its own person holds the others down
