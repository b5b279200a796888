import pytest

from depthid.store.database import Database


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path) as opened:
        yield opened
