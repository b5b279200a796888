import numpy as np
import pytest

from depthid.bundle.runtime import open_session
from depthid.vision.bodies.judge import KINDS
from depthid.vision.bodies.portraits import FACTS, PICTURE_BYTES
from depthid_train.training.judge.build import train_judge


@pytest.mark.slow
def test_a_tiny_run_gives_a_graph_that_the_service_can_ask(tmp_path):
    train_judge(tmp_path / "judge.onnx", rooms=3, steps=2)
    portraits = np.zeros((3, PICTURE_BYTES + FACTS), np.uint8)
    (answers,) = open_session((tmp_path / "judge.onnx").read_bytes()).run(None, {"portrait": portraits})
    assert answers.shape == (3, len(KINDS))
    assert answers.sum(axis=1) == pytest.approx(1)
