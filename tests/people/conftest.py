import pytest

from depthid.store.database import Database
from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "data") as opened:
        yield opened
