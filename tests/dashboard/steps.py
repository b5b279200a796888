"""What a user does and looks at, in the dashboard's own words."""

import secrets
from pathlib import Path

from playwright.sync_api import expect

from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
PREFIX = "/behind/a/proxy"
_STRANGER_BOX = "document.querySelector('.mask.tint-unknown')?.getBoundingClientRect().toJSON()"


def address_of(service):
    return f"{service.url}{PREFIX}/"


def make_token(service, role):
    body = {"name": f"{role}-{secrets.token_hex(3)}", "role": role}
    return service.http.post("/v1/tokens", json=body).raise_for_status().json()


def person_named(service, name):
    return next((person for person in service.get("/v1/people")["people"] if person["name"] == name), None)


def go_to(page, section):
    page.get_by_role("navigation").get_by_role("link", name=section).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(section)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def picture(page):
    return page.get_by_role("group", name="Depth picture")


def plan(page):
    return page.get_by_role("group", name="Floor plan")


def in_view(page, name):
    """The row of this person in the live view's list."""
    return card(page, "In view").get_by_role("listitem").filter(has=page.get_by_role("heading", name=name))


def confirm(page, label):
    """Press the button of the open dialog, and wait for that dialog to close."""
    pressed = button(page.get_by_role("dialog"), label)
    pressed.click()
    expect(pressed).to_have_count(0)


def click_spots(surface, spots):
    """Click at fractions of a picture or plan."""
    box = surface.bounding_box()
    for x, y in spots:
        surface.click(position={"x": x * box["width"], "y": y * box["height"]})


def pick_until(page, wanted):
    """Click the stranger in the picture. Each time that the recording loops they are a new track, so click again."""

    def is_done():
        if not wanted.is_visible() and (box := page.evaluate(_STRANGER_BOX)):
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 0.35 * box["height"])
        page.wait_for_timeout(300)
        return wanted.is_visible()

    wait_for(is_done, f"{wanted} to appear")
