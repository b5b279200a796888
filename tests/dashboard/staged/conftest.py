import pytest

from tests.api.conftest import bundle, serve  # noqa: F401
from tests.dashboard.steps import PREFIX


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def service(serve, settings):  # noqa: F811
    return serve(**settings | {"api": {"path_prefix": PREFIX} | settings.get("api", {})})
