"""The past, as a browser that is nine hours from UTC shows it."""

import re
import time
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from depthid.domain.events import Event, EventType
from depthid.domain.identity import State
from depthid.domain.visits import Stay, Visit
from depthid.store import blind, events, visits, zones
from depthid.store.database import Database
from tests.api.service import SQUARE
from tests.dashboard.steps import PREFIX, ZONE, button, card, go_to, main, module, person_named, rows, visit

_TODAY = datetime.now(ZONE).replace(hour=0, minute=0, second=0, microsecond=0)
TUESDAY = _TODAY - timedelta(days=_TODAY.weekday() + 6)  # of last week


def day(later=0):
    return f"{TUESDAY + timedelta(days=later):%Y-%m-%d}"


def at(hours):
    return (TUESDAY + timedelta(hours=hours)).timestamp()


@pytest.fixture
def service(serve):
    """Ada was in the hall from 22:00 on Tuesday to 03:00, and in its zone Mat from 00:30.

    The sensor was down from 01:00 to 02:00, and paused for all of Thursday.
    """
    service = serve()
    ada = service.enrol("Ada")
    service.stop()
    changes = {-24: "up", 25: "down", 26: "up", 47: "paused", 73: "up"}
    told = [Event(EventType(f"sensor.{status}"), at(hours), "hall") for hours, status in changes.items()]
    told.append(Event(EventType.PERSON_ARRIVED, at(22), "hall", 1, ada))
    told.append(Event(EventType.SENSOR_DOWN, time.time(), "hall"))
    with Database(service.data) as database, database.write() as connection:
        mat = zones.save_zone(connection, None, "hall", "Mat", SQUARE).zone_id
        stays = (Stay("hall", None, at(22), at(27)), Stay(None, mat, at(24.5), at(27)))
        blind.begin_history(connection, at(-24))
        events.append_events(connection, sorted(told, key=lambda event: event.time_s))
        visits.save_visits(connection, [Visit(1, State.KNOWN, ada, at(22), at(27), at(27), stays, (("hall", 1),))])
    service = serve(api={"path_prefix": PREFIX})
    service.show()
    return service


def hours_of(bands):
    """Where they are drawn, in hours of a day."""
    script = """(bands) => bands.map((band) => {
        const [own, whole] = [band, band.parentNode].map((element) => element.getBoundingClientRect());
        return [own.left, own.right].map((x) => Math.round((240 * (x - whole.left)) / whole.width) / 10);
    })"""
    return bands.evaluate_all(script)


def test_a_night_is_split_at_the_viewer_s_midnight_and_broken_where_nothing_was_seen(page, service):
    ada = person_named(service, "Ada")["person_id"]
    visit(page, f"people/{ada}?day={day()}")
    timeline = card(page, "Their day")
    expect(timeline).to_contain_text(re.compile(r"Here for 2\sh.*Tuesday.*Asia/Tokyo"))
    assert hours_of(timeline.locator(".band")) == [[22, 24]]

    button(page, "Next day").click()
    expect(timeline).to_contain_text(re.compile(r"Here for 3\sh.*Wednesday"))
    hall, mat = (timeline.locator(".lane", has_text=name) for name in ("hall", "Mat (zone)"))
    assert hours_of(hall.locator(".band:not(.hatched)")) == [[0, 1], [2, 3]]
    assert sorted(hours_of(hall.locator(".band.hatched"))) == [[1, 2], [23, 24]]
    assert hours_of(mat.locator(".band:not(.hatched)")) == [[0.5, 1], [2, 3]]
    assert hours_of(mat.locator(".band.hatched")) == [[1, 2]]
    timeline.get_by_text("1 visit").click()
    expect(rows(timeline)).to_contain_text("1 h of it could not be seen")

    button(page, "Next day").click()
    expect(timeline).to_contain_text(re.compile("Cannot tell.*Thursday.*the sensor was paused"))

    page.get_by_role("link", name="Week’s report").click()
    button(page, "Previous week").click()
    totals = page.get_by_role("row", name=re.compile("^Here")).get_by_role("cell")
    expect(totals).to_have_text(["–", "2 h", "3 h", "?", "–", "–", "–", "5 h"])

    # The printed page, at A4's width and with the widest figures. Firefox cannot be asked to emulate print.
    page.set_viewport_size({"width": 700, "height": 900})
    page.locator("link[media=print]").evaluate("(sheet) => (sheet.media = 'all')")
    expect(page.get_by_role("button").or_(page.get_by_role("navigation"))).to_have_count(0)
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "light"
    page.get_by_role("cell").evaluate_all("(cells) => cells.forEach((cell) => (cell.textContent = '23 h 59 min'))")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_quiet_window_tells_a_visit_from_an_outage_and_from_nothing(page):
    for window, answer in {
        f"since={day()}T22:30&until={day()}T23:00": "but there was a visit",
        f"since={day(2)}&until={day(2)}": "Cannot tell",
        f"since={day(4)}&until={day(4)}": "No events",
    }.items():
        visit(page, f"history?{window}")
        expect(main(page)).to_contain_text(answer)
        assert ("No events" in main(page).inner_text()) == (answer == "No events")


def test_a_date_needs_no_time_and_a_filter_hides_no_outage(page, download):
    go_to(page, "Visits")
    page.get_by_label(re.compile("^Who")).select_option("Ada")
    page.get_by_label(re.compile("^Place")).select_option("hall")
    page.get_by_label("From date").fill(day(1))
    expect(main(page)).to_contain_text("1 visit, 3 h in all")
    expect(rows(page).filter(has_text="Could not see hall: the sensor was down (1 h)")).to_have_count(1)
    assert "Ada" in download("Export CSV").read_text()

    page.get_by_label("From date").fill(day())
    page.get_by_label("Until date").fill(day())
    expect(main(page)).to_contain_text("1 visit, 2 h in all")
    page.get_by_label("Until time").fill("23:00")
    page.reload()
    expect(main(page)).to_contain_text("1 visit, 1 h in all")

    visit(page, f"occupancy?day={day(1)}")
    expect(main(page)).to_contain_text("Busiest: 1 person, around 00:00")
    assert sorted(hours_of(page.locator(".band.hatched"))) == [[1, 2], [23, 24]]
    button(page, "Next day").click()
    expect(main(page)).to_contain_text("Cannot tell")
    page.get_by_label(re.compile("^Over")).select_option("A week")
    expect(main(page)).to_contain_text(re.compile("Busiest: 1 person, around Tue.* 22:00"))


def test_outages_are_told_together_only_as_far_as_they_are_alike(page):
    def down(room, began, ended):
        return {"room": room, "reason": "down", "began": f"{day()}T{began}Z", "ended": ended and f"{day()}T{ended}Z"}

    blind = [down("Hall", "01:00:00", "02:00:00"), down("Lab", "01:00:01", "02:00:01"), down("Loft", "01:00:02", None)]
    blind.append(down("Shed", "02:00:02", "05:00:00"))
    script = "m.withBlindRows([], 'time', { blind: x }).items.map((each) => m.blindRow(each, 2).lastChild.textContent)"
    assert [" ".join(row.split()) for row in module(page, "history/blind-rows.js", script, blind)] == [
        "Could not see Shed: the sensor was down (3 h)",
        "Could not see Hall and Lab: the sensor was down (1 h). Could not see Loft: the sensor was down (still)",
    ]


@pytest.mark.parametrize("time_zone", ["Europe/Berlin"])
def test_days_on_which_the_clock_changes_have_their_true_length(page):
    assert module(page, "core/days.js", "[m.windowOf('2026-03-29'), m.windowOf('2026-10-25')]") == [
        {"since": "2026-03-28T23:00:00.000Z", "until": "2026-03-29T22:00:00.000Z"},
        {"since": "2026-10-24T22:00:00.000Z", "until": "2026-10-25T23:00:00.000Z"},
    ]
    ticks = module(page, "timeline/axis.js", "m.hourTicks('2026-10-25').map(([time]) => time.getUTCHours())")
    assert ticks[:3] == [22, 2, 5]
