"""A sensor or a service that cannot see must never look like an empty room."""

import re
import signal

from playwright.sync_api import expect

from tests.dashboard.steps import button, card, confirm, go_to, headline, picture, plan, sign_in


def expect_blind(page, why):
    expect(picture(page)).to_contain_text(why)
    expect(picture(page).locator("img")).to_be_hidden()
    expect(plan(page)).to_contain_text(why)
    expect(card(page, "In view")).to_contain_text("cannot tell who is in view")
    assert page.get_by_text("Nobody in view").count() == 0
    go_to(page, "Now")
    expect(headline(page)).to_have_text("Cannot tell who is here")
    assert page.get_by_text("Nobody in view").count() == page.get_by_text("Empty").count() == 0


def expect_live(page):
    go_to(page, "Now")
    expect(headline(page)).to_contain_text(re.compile(r"^(\d (person|people)|Nobody is) here"))
    go_to(page, "Live")
    expect(picture(page).locator("img")).to_be_visible()


def test_a_pause_is_plain_to_see_and_audited(page):
    expect_live(page)
    button(page, "Pause").click()
    confirm(page, "Pause")
    expect_blind(page, "Sensor paused")

    button(page, "Resume hall").click()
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

    expect_live(page)
    go_to(page, "Events")
    page.get_by_label(re.compile("^Person")).select_option("Ada")
    expect(page.get_by_role("table")).to_contain_text("Could not see: depthid was not running")


def test_a_frozen_server_is_noticed_within_three_seconds_of_the_page_s_clock(tab, service):
    tab.clock.install()
    sign_in(tab, service)
    expect(headline(tab)).to_contain_text(re.compile(r"^\d (person|people) here"))
    service.process.send_signal(signal.SIGSTOP)
    try:
        tab.wait_for_timeout(300)  # for what is already on its way
        tab.clock.fast_forward(3100)
        assert headline(tab).inner_text() == "Cannot tell who is here"
    finally:
        service.process.send_signal(signal.SIGCONT)
    expect(headline(tab)).to_contain_text(re.compile(r"^\d (person|people) here"))
