import sys

import pytest
from playwright.sync_api import expect

from depthid.domain.messages import Status
from tests.api.service import seen
from tests.dashboard.steps import ROOT, address_of, button, make_token
from tests.support.servers import Server
from tests.support.waiting import free_port


@pytest.fixture
def examples(tmp_path):
    """The examples folder, served on an origin of its own."""
    port = free_port()
    command = [sys.executable, "-m", "http.server", port, "--bind", "127.0.0.1", "--directory", ROOT / "examples"]
    with Server(command, tmp_path / "http.log", port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def settings(examples):
    return {"api": {"allowed_origins": [examples]}}


def test_a_page_on_another_origin_follows_the_event_stream(tab, service, examples):
    ada = service.enrol("Ada")
    service.show(seen(1, ada))
    status, token = tab.get_by_role("status"), make_token(service, "read")
    tab.goto(f"{examples}/wall-display/")
    tab.get_by_label("address").fill(address_of(service))
    tab.get_by_label("token").fill(token["token"])
    button(tab, "Follow").click()
    expect(tab.get_by_role("listitem").filter(has_text="Ada")).to_be_visible()

    service.show(status=Status.DOWN)
    expect(status).to_have_text("Cannot tell: no frames from hall.")
    service.show(seen(2, ada))
    expect(status).to_have_text("Here now:")

    service.http.delete(f"/v1/tokens/{token['name']}").raise_for_status()
    expect(status).to_have_text("The token is wrong or revoked.")
