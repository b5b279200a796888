import csv
import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.api.service import seen
from tests.dashboard.steps import ZONE, button, confirm, go_to


@pytest.fixture(autouse=True)
def _ada_and_a_stranger_have_come_and_gone(service):
    service.show(seen(1, service.enrol("Ada")), seen(2, at=(2, 3)))
    service.show()
    service.recorded("person.left")


def test_filter_export_and_correct(page, download):
    go_to(page, "Events")
    rows = page.locator("tbody tr:not(.blind)")

    page.get_by_label("Show").select_option("Names given and withdrawn")
    page.get_by_label(re.compile("^Person")).select_option("Ada")
    page.get_by_label(re.compile("^Sensor")).select_option("hall")
    page.reload()
    expect(rows.first).to_contain_text("Ada")
    assert all(re.search("Ada was (recognised|withdrawn)", text) for text in rows.all_inner_texts())
    assert "Ada" not in page.url

    exported = list(csv.DictReader(download("Export CSV").read_text("utf-8-sig").splitlines()))
    assert {row["person"] for row in exported} == {"Ada"}
    assert {row["type"] for row in exported} <= {"person.identified", "person.retracted"}

    # Times are typed in the browser's zone, which is nine hours from UTC.
    def search_from(hours):
        moment = datetime.now(ZONE) + timedelta(hours=hours)
        page.get_by_label("From date").fill(f"{moment:%Y-%m-%d}")
        page.get_by_label("From time").fill(f"{moment:%H:%M}")

    search_from(1)
    expect(rows.filter(has_text="was recognised")).to_have_count(0)
    search_from(-1)
    expect(rows.last).to_contain_text("Ada was")

    button(rows.last, "Wrong name?").click()
    page.get_by_label("Who is it?").select_option("Someone who is not enrolled")
    confirm(page, "Correct")
    expect(page.get_by_role("table")).to_contain_text("marked as someone else")


def test_older_events_are_fetched_a_page_at_a_time(page, service):
    answers = {}

    def two_at_a_time(route):
        query = urlsplit(route.request.url).query
        answers[query] = service.http.get(f"/v1/history?{query.replace('limit=50', 'limit=2')}").json()
        route.fulfill(json=answers[query])

    page.route("**/v1/history?*", two_at_a_time)
    go_to(page, "Events")
    with page.expect_response(re.compile(r"history\?limit")) as first:
        page.get_by_label("Show").select_option("Everything")
    expect(page.locator("tbody tr:not(.blind)")).to_have_count(2)
    with page.expect_response(re.compile("cursor=")) as second:
        button(page, "Show older").click()
    expect(page.locator("tbody tr:not(.blind)")).to_have_count(4)
    events = [event for each in (first, second) for event in answers[urlsplit(each.value.url).query]["events"]]
    assert len({event["id"] for event in events}) == 4
    times = page.locator("tbody tr:not(.blind) time").evaluate_all("all => all.map(one => one.dateTime)")
    assert times == [event["time"] for event in events]
