"""Laying out the site."""

import math

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.plan import Placement
from tests.alerts.steps import change
from tests.api.service import seen
from tests.dashboard.steps import button, card, confirm, go_to, plan, save


@pytest.fixture
def page(page, service):
    for sensor in ("hall", "lab"):
        service.show(sensor=sensor)
    go_to(page, "Plan")
    return page


def placement_of(service, sensor):
    return list(service.get(f"/v1/sensors/{sensor}")["placement"].values())


def test_a_sensor_is_dragged_over_an_uploaded_plan_nudged_by_keyboard_and_given_a_room_and_a_zone(
    page, service, tmp_path
):
    cv2.imwrite(tmp_path / "plan.png", np.full((300, 600), 255, np.uint8))
    button(page, "Upload a floor plan").click()
    page.get_by_role("dialog").get_by_label("Picture").set_input_files(tmp_path / "plan.png")
    page.get_by_label("Width in metres").fill("12")
    confirm(page, "Upload")
    drawing = plan(page).locator("img")
    expect(drawing).to_have_js_property("naturalWidth", 600)

    def pixel_of(x_m, y_m):
        box = drawing.bounding_box()
        return box["x"] + box["width"] * x_m / 12, box["y"] + box["height"] * (1 - y_m / 6)

    def drag(handle, *to_m):
        button(page, handle).hover()
        page.mouse.down()
        page.mouse.move(*pixel_of(*to_m), steps=2)
        page.mouse.up()

    button(page, "Place hall").click()
    drag("Position of hall", 9, 2)
    drag("Heading of hall", 5, 2)
    save(page)
    dragged = placement_of(service, "hall")
    assert dragged[:2] == pytest.approx([9, 2], abs=0.05)
    assert dragged[2] == pytest.approx(90, abs=1)

    button(page, "Position of hall").focus()
    for key in ("Shift+ArrowUp", "ArrowLeft", "Tab", "Shift+ArrowRight"):
        page.keyboard.press(key)
    save(page)
    assert np.subtract(placement_of(service, "hall"), dragged) == pytest.approx([-0.05, 0.5, -15])

    button(page, "Name the room of hall").click()
    page.get_by_label("Room name").fill("Front hall")
    confirm(page, "Save")
    expect(plan(page)).to_contain_text("Front hall")

    corners = [(4, 1), (8, 1), (8, 5), (4, 5)]
    button(page, "Draw a zone").click()
    page.get_by_label("Zone name").fill("Mat")
    for corner in corners:
        page.mouse.click(*pixel_of(*corner))
    save(page)
    (zone,) = service.get("/v1/zones")["zones"]
    assert zone["sensor"] == ""
    np.testing.assert_allclose(zone["polygon_xy_m"], corners, atol=0.05)

    button(page, "Move hall").click()
    change(service, "/v1/sensors/hall", placement={"x_m": 1, "y_m": 1, "heading_deg": 0})
    button(page, "Save").click()
    expect(card(page, "Place hall").get_by_role("alert")).to_contain_text("changed")
    assert placement_of(service, "hall") == [1, 1, 0]


def test_a_walk_through_the_overlap_places_a_sensor(page, service):
    truth = Placement(1, 6, 160)
    button(page, "Place lab by walking").click()
    confirm(page, "Start")
    progress = card(page, "Placing lab by walking")
    expect(progress).to_contain_text("Keep walking")

    began_s = service.bus.now_s() - 30
    for step in range(150):
        at = (1.5 * math.sin(step / 11), 3 + 1.2 * math.sin(step / 7))
        for sensor, xy_m in (("hall", at), ("lab", truth.inverse().to_plan(at))):
            service.bus.publish(Snapshot(sensor, began_s + step / 5, SensorHealth(Status.UP), (seen(1, at=xy_m),)))
    service.show(sensor="lab")
    expect(progress).to_contain_text("Found, to within")
    expect(plan(page).locator(".sensor-mark")).to_have_text(["hall", "lab"])
    save(page)
    assert placement_of(service, "lab") == pytest.approx(
        [1, 6, 160], abs=0.3
    )  # these walkers lack the girth that it allows for
