"""An operator's first half hour, from signing in to erasing someone."""

import re

from playwright.sync_api import expect

from tests.dashboard.steps import (
    address_of,
    button,
    card,
    click_spots,
    confirm,
    go_to,
    here,
    in_view,
    person_named,
    pick_until,
    picture,
    plan,
)
from tests.support.processes import TOKEN


def test_sign_in_see_a_name_enrol_the_stranger_draw_a_zone_and_erase_them(tab, service):
    tab.goto(address_of(service))
    tab.get_by_label("Access token").fill(TOKEN)
    button(tab, "Sign in").click()

    expect(here(tab, "Ada")).to_contain_text(re.compile(r"\d\d% sure"))
    expect(card(tab, "Plan").get_by_text("Ada")).to_be_visible()

    go_to(tab, "Live")
    expect(picture(tab).get_by_text("Ada")).to_be_visible()
    assert not re.search("Match|Attention|Track", tab.get_by_role("main").inner_text())
    tab.get_by_role("switch", name="Details").check()
    details = re.compile(r"Match\s+(0\.[89]\d|1\.00)\s+Attention\s+\d\.\d\d\s+Track \d+")
    expect(in_view(tab, "Ada")).to_contain_text(details, use_inner_text=True)
    expect(picture(tab).locator("img")).to_have_js_property("naturalWidth", 512)

    enrol_the_stranger(tab, "Zoë O'Neil")
    expect(picture(tab).get_by_text("Zoë O'Neil")).to_be_visible()

    go_to(tab, "Zones")
    expect(plan(tab).get_by_text("Connecting")).to_have_count(0)
    button(tab, "Draw a zone").click()
    tab.get_by_label("Zone name").fill("By the window")
    click_spots(plan(tab), [(0.49, 0.02), (0.98, 0.02), (0.98, 0.8), (0.49, 0.8)])
    button(tab, "Save").click()
    expect(card(tab, "Zones")).to_contain_text("1 person inside")

    go_to(tab, "Now")
    expect(card(tab, "Recent activity")).to_contain_text(re.compile("Zoë O'Neil (entered|left) By the window"))

    go_to(tab, "People")
    tab.get_by_role("link", name="Zoë O'Neil").click()
    expect(card(tab, "Samples").get_by_role("img").first).to_have_js_property("naturalWidth", 576)
    button(tab, "Erase").click()
    expect(tab.get_by_role("dialog")).to_contain_text("Backups")
    confirm(tab, "Erase for good")
    confirm(tab, "Done")
    assert person_named(service, "Zoë O'Neil") is None

    pages = {"People": "Ada", "Visits": "Ada", "Events": "Ada", "Admin": "Erased a person", "Now": "Unknown"}
    for section, loaded in pages.items():
        go_to(tab, section)
        expect(tab.get_by_role("main")).to_contain_text(loaded)
        assert "Zoë" not in tab.content()


def enrol_the_stranger(page, name):
    guide = card(page, "Enrolment")
    pick_until(page, guide)
    guide.get_by_label("Name").fill(name)
    expect(guide).to_contain_text("Ask them to walk")
    pick_until(page, guide.get_by_text("Every side has been seen"))
    for walk in ("Towards", "Away", "Left", "Right"):
        expect(guide.get_by_role("progressbar", name=walk)).to_have_attribute("aria-valuenow", "100")
    button(guide, "Review").click()
    expect(page.get_by_role("dialog", name=f"Is this {name}?").get_by_role("img").first).to_be_visible()
    confirm(page, "Save")
    outcome = page.get_by_text(f"{name} is enrolled")
    expect(outcome).to_be_visible()
    page.keyboard.press("Escape")  # closes the advice, if there is any
