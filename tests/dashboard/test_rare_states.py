"""States that take hardware or a full disk to reach. The page gets the service's real answers with fields changed."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.steps import address_of, button, card, go_to, picture
from tests.support.processes import TOKEN


@pytest.fixture
def page_with(tab, service):
    def open_with(**fields):
        answer = service.get("/v1/identities") | fields
        tab.route("**/v1/identities", lambda route: route.fulfill(json=answer))
        tab.goto(f"{address_of(service)}#token={TOKEN}")
        return tab

    return open_with


def test_a_second_sensor_that_was_knocked_and_is_down_says_both(page_with, tab, service):
    hall = service.get("/v1/sensors/hall") | {"status": "up"}
    attic = hall | {"name": "attic", "status": "down", "reason": "the cable is out", "needs_review": True}
    status = json.dumps({"type": "status", "time": "2026-01-01T12:00:00Z", "identities": [], "sensor": attic})
    tab.route_web_socket("**/attic/live", lambda socket: socket.send(status))
    page = page_with(sensors=[hall, attic])
    expect(picture(page).locator("img")).to_be_visible()
    expect(page.get_by_text("Cannot tell who is here: attic is down")).to_be_visible()

    button(page, "attic Down").click()
    expect(picture(page)).to_contain_text("Sensor downThe cable is out")
    expect(button(card(page, "attic"), "Remove")).to_be_visible()

    page.get_by_role("link", name="Review").click()
    with page.expect_request("**/v1/sensors/attic") as sent:
        button(page, "Mark as reviewed").click()
    assert sent.value.post_data_json == {"needs_review": False}


def test_a_stream_that_has_fallen_behind_is_not_shown_as_live(page_with, tab, service):
    hall = service.get("/v1/sensors/hall") | {"status": "down"}
    streams = []

    def play(socket):
        streams.append(socket)
        messages = [("12:01", "first"), ("12:00", "late")] if len(streams) == 1 else [("12:02", "fresh")]
        for clock, reason in messages:
            status = {"type": "status", "identities": [], "sensor": hall | {"reason": reason}}
            socket.send(json.dumps(status | {"time": f"2026-01-01T{clock}:00Z"}))

    tab.route_web_socket("**/hall/live", play)
    words = picture(page_with()).get_by_text(re.compile("late|fresh"))
    expect(words).to_be_visible()
    assert words.inner_text() == "fresh."


def test_no_sensor_nobody_enrolled_and_a_full_disk_are_each_explained(page_with, tab):
    tab.route("**/v1/people", lambda route: route.fulfill(json={"people": []}))
    page = page_with(sensors=[], storage_error="the disk is full")
    expect(page.get_by_text("History is not being recorded: the disk is full")).to_be_visible()
    expect(page.get_by_text("No sensor yet")).to_be_visible()
    expect(page.get_by_text("Cannot tell who is here")).to_be_visible()
    go_to(page, "People")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
