"""What a user does and looks at, in the dashboard's own words."""

import secrets
from pathlib import Path
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.processes import TOKEN
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
PREFIX = "/behind/a/proxy"
ZONE = ZoneInfo("Asia/Tokyo")  # the browser's, nine hours from UTC
MENUS = {"Rules": "Alerts", "Visits": "History", "Occupancy": "History", "Events": "History"}
MENUS |= dict.fromkeys(("Live", "Plan", "Zones"), "Sensors")
_STRANGER_BOX = "document.querySelector('.mask.tint-unknown')?.getBoundingClientRect().toJSON()"


def address_of(service):
    return f"http://127.0.0.1:{service.port}{PREFIX}/"


def sign_in(tab, service, token=TOKEN):
    tab.goto(f"{address_of(service)}#token={token}")
    expect(button(tab, "Sign out")).to_be_visible()
    return tab


def visit(page, route):
    """As from a bookmark."""
    script = """(hash) => new Promise((resolve) => {
        if (location.hash === hash) return resolve();
        addEventListener("hashchange", () => resolve());
        location.hash = hash;
    })"""
    page.evaluate(script, f"#/{route}")


def make_token(service, role, **more):
    body = {"name": f"{role}-{secrets.token_hex(3)}", "role": role} | more
    return service.http.post("/v1/tokens", json=body).raise_for_status().json()


def person_named(service, name):
    return next((person for person in service.get("/v1/people")["people"] if person["name"] == name), None)


def go_to(page, title):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=MENUS.get(title, title)).click()
    if title in MENUS:
        page.get_by_role("navigation", name="In this section").get_by_role("link", name=title).click()
    expect(card(page, "Here now") if title == "Now" else headline(page).filter(has_text=title)).to_be_visible()


def headline(page):
    return page.get_by_role("heading", level=1)


def main(page):
    return page.get_by_role("main")


def rows(scope):
    return scope.locator("tbody tr")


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


def here(page, name):
    """The row of this person on the first screen."""
    return card(page, "Here now").get_by_role("listitem").filter(has=page.get_by_role("heading", name=name))


def confirm(page, label):
    """Press the button of the open dialog, and wait for that dialog to close."""
    pressed = button(page.get_by_role("dialog"), label)
    pressed.click()
    expect(pressed).to_have_count(0)


def save(page):
    button(page, "Save").click()
    expect(button(page, "Save")).to_have_count(0)


def module(page, path, expression, argument=None):
    """The value of a JavaScript expression, in which `m` is one of the dashboard's modules and `x` the argument."""
    script = f"async ([path, x]) => {{ const m = await import(new URL(path, location.href)); return {expression}; }}"
    return page.evaluate(script, [path, argument])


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
