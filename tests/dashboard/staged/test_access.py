"""Signing in and out, and what each role is offered."""

from playwright.sync_api import expect

from tests.api.service import seen
from tests.dashboard.steps import address_of, button, card, confirm, go_to, here, in_view
from tests.support.processes import TOKEN


def test_a_link_signs_in_and_leaves_the_token_nowhere_that_a_script_can_read(page):
    kept = page.evaluate("JSON.stringify([location.href, document.cookie, {...localStorage}, {...sessionStorage}])")
    assert TOKEN not in kept

    page.reload()
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.reload()

    for token, why in (("not-the-token", "token is wrong"), ("“pasted”", "plain letters")):
        page.get_by_label("Access token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(why)


def test_a_read_only_colleague_is_offered_no_change_and_is_signed_out_on_revocation(page, service, pictures):
    service.show(seen(1), seen(2, service.enrol("Ada"), at=(2, 3)))
    go_to(page, "Admin")
    button(page, "New token").click()
    page.get_by_label("Name").fill("night-desk")
    confirm(page, "Create")
    token = page.get_by_role("textbox", name="Token").input_value()
    confirm(page, "Done")
    expect(card(page, "Access tokens")).to_contain_text("night-deskRead-only")

    button(page, "Sign out").click()
    expect(page.get_by_label("Access token")).to_be_visible()
    page.goto(f"{address_of(service)}#token={token}")
    buttons = page.get_by_role("main").get_by_role("button").filter(has_not=page.locator(".icon"))
    expect(here(page, "Unknown")).not_to_have_count(0)
    expect(page.get_by_role("banner")).to_contain_text("night-deskRead-only")
    assert buttons.count() == 0
    go_to(page, "Live")
    expect(in_view(page, "Unknown")).not_to_have_count(0)
    assert buttons.count() == 0
    menu = page.get_by_role("navigation", name="Pages").get_by_role("link")
    expect(menu).to_have_text(["Now", "Alerts", "People", "History", "Sensors"])
    for title, loaded in (("Zones", "No zones"), ("Plan", "Not placed"), ("Alerts", "Armed"), ("Rules", "No rules")):
        go_to(page, title)
        expect(page.get_by_role("main")).to_contain_text(loaded)
        assert buttons.count() == 0
    go_to(page, "People")
    page.get_by_role("link", name="Ada").click()
    expect(card(page, "Samples")).to_contain_text("views from a recording")
    assert buttons.count() == 0

    service.http.delete("/v1/tokens/night-desk").raise_for_status()
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    assert "Ada" not in page.content()
