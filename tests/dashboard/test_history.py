import csv
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.dashboard.steps import button, confirm, go_to, person_named
from tests.support.waiting import wait_for


def test_filter_export_and_correct(page, service):
    ada = person_named(service, "Ada")["person_id"]
    wait_for(lambda: service.get("/v1/history", person_id=ada, type="track.ended")["events"], "Ada to come and go")
    go_to(page, "History")
    rows = page.locator("tbody tr")

    page.get_by_label("Show").select_option("Names given and withdrawn")
    page.get_by_label(re.compile("^Person")).select_option("Ada")
    page.get_by_label(re.compile("^Sensor")).select_option("hall")
    page.reload()
    expect(rows.first).to_contain_text("Ada")
    assert all(re.search("Ada was (recognised|withdrawn)", text) for text in rows.all_inner_texts())
    assert "Ada" not in page.url

    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    exported = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["person"] for row in exported} == {"Ada"}
    assert {row["type"] for row in exported} <= {"person.identified", "person.retracted"}

    # Times are typed in the browser's zone, which is nine hours from UTC.
    soon = (datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M")
    page.get_by_label("From").fill(soon)
    expect(page.get_by_text("No events")).to_be_visible()
    page.get_by_label("From").fill(f"{datetime.fromisoformat(soon) - timedelta(hours=2):%Y-%m-%dT%H:%M}")

    button(rows.last, "Wrong name?").click()
    page.get_by_label("Who is it?").select_option("Someone who is not enrolled")
    confirm(page, "Correct")
    expect(page.get_by_role("table")).to_contain_text("marked as someone else")


def test_older_events_are_fetched_a_page_at_a_time(page, service):
    wait_for(lambda: service.get("/v1/history", limit=4)["next_cursor"], "a few events")
    page.route("**/v1/history?*", lambda route: route.continue_(url=route.request.url.replace("limit=50", "limit=2")))
    go_to(page, "History")
    with page.expect_response(re.compile(r"history\?limit")) as first:
        page.get_by_label("Show").select_option("Everything")
    expect(page.locator("tbody tr")).to_have_count(2)
    with page.expect_response(re.compile("cursor=")) as second:
        button(page, "Show older").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    events = first.value.json()["events"] + second.value.json()["events"]
    assert len({event["id"] for event in events}) == 4
    assert page.locator("tbody time").evaluate_all("all => all.map(one => one.dateTime)") == [e["time"] for e in events]
