import pytest

from depthid.people.enrolment.enrolling import enrol
from depthid.recognition.sample import Sample
from depthid.store.database import Database
from tests.support.figures import ADA, BO, patches_of, stand
from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="package")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def data(tmp_path, bundle):
    """A data folder with two people, which nothing has open."""
    with Database(tmp_path / "data") as database:
        for name, figure in (("Adalberta", ADA), ("Bo", BO)):
            enrol(database, bundle, name, [Sample(patches_of(stand(figure, 0.4)))])
    return tmp_path / "data"
