"""A sensor or a service that cannot see must never look like an empty room."""

from playwright.sync_api import expect

from tests.dashboard.steps import button, card, confirm, go_to, picture, plan


def expect_blind(page, why):
    expect(picture(page)).to_contain_text(why)
    expect(picture(page).locator("img")).to_be_hidden()
    expect(plan(page)).to_contain_text(why)
    expect(card(page, "In view")).to_contain_text("cannot tell who is in view")
    expect(page.get_by_text("Cannot tell who is here")).to_be_visible()
    assert page.get_by_text("Nobody in view").count() == page.get_by_text("Nobody is here").count() == 0


def expect_live(page):
    expect(picture(page).locator("img")).to_be_visible()
    expect(page.get_by_text("Cannot tell who is here")).to_have_count(0)


def test_a_pause_is_plain_to_see_and_audited(page):
    expect_live(page)
    button(page, "Pause").click()
    confirm(page, "Pause")
    expect_blind(page, "Sensor paused")

    button(page, "Resume").click()
    expect_live(page)
    go_to(page, "Admin")
    expect(card(page, "Audit trail").locator("tbody tr")).to_contain_text(["Resumed a sensor", "Paused a sensor"])


def test_the_page_says_when_the_service_is_gone_and_recovers_by_itself(page, service):
    expect_live(page)
    service.kill()
    expect(page.get_by_role("alert").get_by_text("Reconnecting…")).to_be_visible()
    expect_blind(page, "No connection")

    go_to(page, "People")
    expect(page.get_by_role("main")).to_contain_text("depthid cannot be reached")
    service.start()
    expect(page.get_by_role("link", name="Ada")).to_be_visible()
    expect(page.get_by_text("depthid cannot be reached")).to_have_count(0)

    go_to(page, "Live")
    expect_live(page)
    go_to(page, "History")
    page.get_by_label("Show").select_option("Sensors and gaps")
    expect(page.get_by_role("table")).to_contain_text("depthid was not running")
