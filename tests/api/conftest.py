import pytest

from tests.api.service import Service
from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("model"))


@pytest.fixture
def serve(tmp_path, bundle):
    """Starts the API with the given settings. Calling it again restarts it on the same data."""
    started = []

    def start(**settings):
        if started:
            started[-1].stop()
        started.append(Service(tmp_path / "data", bundle, **{"model": bundle.folder} | settings))
        return started[-1].start()

    yield start
    for service in started:
        service.stop()


@pytest.fixture
def service(serve):
    return serve()
