"""The first screen."""

import json
import re

import pytest
from playwright.sync_api import expect

from depthid.domain.identity import State
from depthid.domain.messages import Status
from depthid.domain.observation import MountingWarning, Posture
from tests.alerts.steps import change
from tests.api.service import SQUARE, seen
from tests.dashboard.steps import button, card, confirm, go_to, headline, here, main, picture, plan, rows, sign_in
from tests.support.figures import BO


def centre_of(mark):
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_it_says_who_is_where_and_draws_each_on_the_plan_or_on_an_unplaced_sensor_s_floor(tab, service):
    ada = service.enrol("Ada")
    service.enrol("Bo", BO)
    for sensor in ("hall", "lounge", "shed"):
        service.show(sensor=sensor)
    change(service, "/v1/sensors/hall", placement={"x_m": 0, "y_m": 0, "heading_deg": 0})
    change(service, "/v1/sensors/lounge", placement={"x_m": 10, "y_m": 0, "heading_deg": 90}, room="The lounge")
    service.post("/v1/zones", sensor="lounge", name="Sofa", polygon_xy_m=SQUARE)
    service.show(seen(1, ada, at=(1, 3), posture=Posture.SITTING), sensor="lounge")
    service.show(seen(2, state=State.PENDING, posture=Posture.ON_FLOOR))
    service.show(seen(3), sensor="shed")
    page = sign_in(tab, service)

    expect(headline(page)).to_have_text("3 people here, 1 unknown")
    expect(here(page, "Ada")).to_contain_text(re.compile(r"The lounge · Sofa · Sitting.*since \d\d:\d\d.*99% sure"))
    expect(here(page, "Undecided")).to_contain_text(re.compile("On the floor.*Too little of them can be seen"))
    expect(page.get_by_role("group", name="Floor of shed")).to_contain_text("Unknown 1")
    expect(plan(page)).to_contain_text("Undecided 1")
    expect(card(page, "Here now")).to_contain_text("BoNo sighting on record")
    expect(main(page)).to_contain_text("No alert rules")

    marks = [plan(page).locator(".sensor-mark", has_text=room).locator("svg") for room in ("hall", "lounge")]
    (x0, y0), (x10, _) = map(centre_of, marks)
    x, y = centre_of(plan(page).locator(".person-mark", has_text="Ada").locator(".avatar"))
    assert (10 * (x - x0) / (x10 - x0), 10 * (y0 - y) / (x10 - x0)) == pytest.approx((7, 1), abs=0.1)

    service.show(sensor="lounge", status=Status.DOWN, reason="the cable is out")
    expect(headline(page)).to_have_text("At least 2 people here")
    expect(main(page)).to_contain_text("The sensor lounge is down. The cable is out.")
    expect(plan(page)).to_contain_text("The lounge · down")
    expect(here(page, "Ada")).to_contain_text("May still be there")
    go_to(page, "People")
    expect(page.get_by_role("link", name="Ada")).to_contain_text("Cannot tell")


def test_a_knock_and_a_doubtful_mounting_are_flagged_and_lead_to_the_remedy(page, service):
    service.show()
    expect(headline(page)).to_have_text("Nobody is here")
    change(service, "/v1/sensors/hall", placement={"x_m": 1, "y_m": 2, "heading_deg": 3})
    service.show(knocked_at_s=5.0, warnings=(MountingWarning("rotated", "it is upside down: give --rotate 180"),))
    problems = page.get_by_role("list", name="Needs attention")
    expect(problems).to_contain_text("Check how hall is mounted. It is upside down: give --rotate 180.")
    expect(problems).to_contain_text("use rotate_deg under [sensors.hall]")
    expect(plan(page)).to_contain_text("hall · knocked")

    problems.get_by_role("link", name="Check the plan").click()
    button(page, "It is right").click()
    go_to(page, "Now")
    problems.get_by_role("link", name="Review").click()
    button(page, "Mark as reviewed").click()
    expect(button(page, "Mark as reviewed")).to_have_count(0)
    sensor = service.get("/v1/sensors/hall")
    assert (sensor["needs_review"], sensor["placement_needs_review"], sensor["placement"]["y_m"]) == (False, False, 2)

    service.show(status=Status.DOWN, reason="the cable is out")
    go_to(page, "Live")
    expect(picture(page)).to_contain_text("Sensor downThe cable is out")
    expect(button(card(page, "hall"), "Remove")).to_be_visible()


def test_a_correction_reaches_another_open_page(page, service):
    ada, bo = service.enrol("Ada"), service.enrol("Bo", BO)
    service.show(seen(1, ada))
    other = sign_in(page.context.new_page(), service)
    go_to(other, "Visits")
    expect(rows(other).filter(has_text="Ada")).to_have_count(1)

    button(here(page, "Ada"), "Wrong name?").click()
    page.get_by_label("Who is it?").select_option("Bo")
    confirm(page, "Correct")
    expect(here(page, "Bo")).to_contain_text("Named by an operator")
    expect(rows(other).filter(has_text="BoCorrected")).to_have_count(1)
    expect(rows(other).filter(has_text="Ada")).to_have_count(0)
    assert service.get("/v1/visits")["visits"][0]["person_id"] == bo

    button(here(page, "Bo"), "Wrong name?").click()
    page.get_by_label("Who is it?").select_option("Someone who is not enrolled")
    confirm(page, "Correct")
    expect(here(page, "Unknown")).to_be_visible()
    expect(rows(other).filter(has_text="Unknown personCorrected")).to_have_count(1)


def test_no_sensor_nobody_enrolled_and_a_full_disk_are_each_explained(tab, service):
    answer = service.get("/v1/identities") | {"storage_error": "the disk is full"}
    tab.route("**/v1/identities", lambda route: route.fulfill(json=answer))
    page = sign_in(tab, service)
    expect(page.get_by_text("History is not being recorded: the disk is full")).to_be_visible()
    expect(page.get_by_text("No sensor yet")).to_be_visible()
    expect(headline(page)).to_have_text("Cannot tell who is here")
    go_to(page, "People")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()


def test_a_stream_that_has_fallen_behind_is_not_shown_as_live(tab, service):
    service.show()
    hall = service.get("/v1/sensors/hall") | {"status": "down"}
    streams = []

    def play(socket):
        streams.append(socket)
        messages = [("12:01", "first"), ("12:00", "late")] if len(streams) == 1 else [("12:02", "fresh")]
        for clock, reason in messages:
            status = {"type": "status", "identities": [], "sensor": hall | {"reason": reason}}
            socket.send(json.dumps(status | {"time": f"2026-01-01T{clock}:00Z"}))

    tab.route_web_socket("**/hall/live", play)
    go_to(sign_in(tab, service), "Live")
    words = picture(tab).get_by_text(re.compile("late|fresh"))
    assert words.inner_text() == "fresh."


def test_a_refused_socket_says_why_and_the_page_carries_on_by_asking(tab, service):
    why = "the Host header lacks this origin's port"
    refusal = json.dumps({"code": 4403, "reason": why})
    tab.add_init_script(f"WebSocket = class {{ _ = setTimeout(() => this.onclose?.({refusal})); close() {{}} }}")
    service.show(seen(1, service.enrol("Ada")))
    page = sign_in(tab, service)
    expect(page.get_by_role("alert").first).to_contain_text("Live updates are refused. The Host header lacks")
    expect(here(page, "Ada")).to_be_visible()
    go_to(page, "Live")
    expect(picture(page)).to_contain_text("Pictures refusedThe Host header lacks")
