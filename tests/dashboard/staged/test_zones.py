from dataclasses import asdict

import numpy as np
import pytest
from playwright.sync_api import expect

from depthid.domain.geometry import KINECT_V2, Floor
from tests.dashboard.steps import button, card, click_spots, confirm, go_to, picture, save


@pytest.fixture
def page(page, service, pictures):
    service.show(size_wh_px=(512, 424), intrinsics=KINECT_V2, floor=Floor.from_mounting(1, 0))
    go_to(page, "Zones")
    expect(picture(page).locator("img")).to_be_visible()
    return page


def spot_of(point_xy_m, floor):
    """Where a point of the floor is in a Kinect V2's picture, by the service's own geometry."""
    x, y, z = floor.rotation().T @ (*point_xy_m, -floor.sensor_height_m)
    return float(KINECT_V2.fx * x / z + KINECT_V2.cx) / 512, float(KINECT_V2.fy * y / z + KINECT_V2.cy) / 424


def test_a_zone_drawn_on_the_picture_lands_on_that_floor_and_can_be_edited(page, service):
    corners = [(-1, 2), (1, 2), (0.5, 3)]
    button(page, "Draw a zone").click()
    page.get_by_label("Zone name").fill("Mat")
    button(page, "Save").click()
    expect(page.get_by_text("Draw at least three corners")).to_be_visible()
    above_the_horizon = (0.5, 0.1)
    click_spots(picture(page), [above_the_horizon, *(spot_of(xy, Floor.from_mounting(1, 0)) for xy in corners)])
    save(page)
    np.testing.assert_allclose(service.get("/v1/zones")["zones"][0]["polygon_xy_m"], corners, atol=0.05)

    button(page, "Edit Mat").click()
    button(picture(page), "Corner 1").drag_to(picture(page), target_position=centre_of_floor(page))
    save(page)
    moved, *others = service.get("/v1/zones")["zones"][0]["polygon_xy_m"]
    assert moved[0] == pytest.approx(0, abs=0.05)
    np.testing.assert_allclose(others, corners[1:], atol=0.05)

    button(page, "Remove Mat").click()
    confirm(page, "Remove")
    expect(card(page, "Zones").get_by_text("No zones")).to_be_visible()


def centre_of_floor(page):
    box = picture(page).bounding_box()
    return {"x": box["width"] / 2, "y": 0.85 * box["height"]}


def test_a_region_is_drawn_by_keyboard_alone(page, service):
    button(page, "Ignore a region").focus()
    # Open the editor, start with a rectangle, move its first corner and delete its second.
    for key in ("Enter", "Enter", "Shift+ArrowLeft", "ArrowUp", "Tab", "Delete"):
        page.keyboard.press(key)
    for _ in range(10):
        page.keyboard.press("Shift+Tab")
        if page.evaluate("document.activeElement.textContent") == "Save":
            break
    page.keyboard.press("Enter")
    expect(card(page, "Ignored regions")).to_contain_text("Region 1")
    assert service.get("/v1/sensors/hall")["ignored"] == [[[0.3, 0.34], [0.65, 0.65], [0.35, 0.65]]]
    expect(button(page, "Ignore a region")).to_be_focused()

    button(page, "Remove Region 1").click()
    confirm(page, "Remove")
    assert service.get("/v1/sensors/hall")["ignored"] == []


def test_the_floor_is_projected_as_the_service_does_for_any_mounting(page):
    project = """async ([floor, intrinsics, point]) => {
        const { floorSpace } = await import(new URL("views/projection.js", location.href));
        const space = floorSpace({ floor, intrinsics, size_wh_px: [512, 424] });
        return [space.toSpot(point), space.fromSpot(space.toSpot(point))];
    }"""
    random = np.random.default_rng(0)
    mountings = [(3, 90, 0), *random.uniform((0.8, 0, -20), (3, 89, 20), (15, 3)).tolist()]
    for mounting in mountings:
        floor, point = Floor.from_mounting(*mounting), random.uniform((-2, 1), (2, 5)).tolist()
        spot, back = page.evaluate(project, [asdict(floor), asdict(KINECT_V2), point])
        assert spot == pytest.approx(spot_of(point, floor), abs=1e-4)
        assert back == pytest.approx(point)
