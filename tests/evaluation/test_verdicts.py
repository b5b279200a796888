import pytest

from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.sample import embed_sample
from depthid.vision.observer import Observer, ObserverOptions
from depthid_train.evaluation.verdicts import Pass, judge
from tests.support.figures import ADA, STRANGER, frames_of, patches_of, stand
from tests.support.stand_in import make_stand_in


@pytest.mark.parametrize(("figure", "name", "is_announced"), [(ADA, "ada", False), (STRANGER, None, True)])
def test_a_verdict_says_whether_the_operator_was_told_of_a_stranger(tmp_path, figure, name, is_announced):
    bundle = make_stand_in(tmp_path)
    gallery = Gallery(bundle.id, (EnrolledPerson("ada", embed_sample(bundle, patches_of(stand(ADA))).templates()),))
    observer = Observer(bundle, ObserverOptions(segmented=True))
    sightings = [observer.observe(frame) for frame in frames_of(stand(figure, 5))]
    verdict = judge(Pass("ada", sightings, 0.0), bundle, gallery)
    assert (verdict.last_name, verdict.was_announced_unknown) == (name, is_announced)
