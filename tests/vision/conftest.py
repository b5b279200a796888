import pytest

from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("stand-in"))
