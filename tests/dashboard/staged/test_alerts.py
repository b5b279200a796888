"""Rules, alerts, and the people who answer them."""

import re

from playwright.sync_api import expect

from depthid.alerts import clips, paths
from depthid.domain.messages import Status
from depthid.domain.rule import When
from tests.alerts.receiver import SECRET, Receiver
from tests.alerts.steps import add_rule, alerts_of, stranger_calls
from tests.alerts.test_traces import filmed
from tests.api.service import seen
from tests.dashboard.steps import button, card, confirm, go_to, here, main, make_token, picture, plan, save, sign_in
from tests.support.waiting import wait_for

MARKUP = "<img src=x> Door"


def rule_of(service):
    (rule,) = service.get("/v1/rules")["rules"]
    return rule


def test_a_rule_is_tried_made_tested_and_edited_and_its_address_never_comes_back(page, service):
    stranger_calls(service, 1)
    go_to(page, "Rules")
    expect(main(page)).to_contain_text("no certified alarm")
    page.get_by_role("link", name="New rule").click()
    button(page, "Try on the last week").click()
    expect(card(page, "Last week")).to_contain_text("It would have raised 1 alert")

    with Receiver() as receiver:
        page.get_by_label("Name").fill(MARKUP)
        page.get_by_label("Tell").fill(f" {receiver.url}\n")
        page.get_by_label("From").fill("22:00")
        page.get_by_label("Until").fill("06:00")
        page.get_by_label("Sun").uncheck()
        save(page)
        button(page, f"Test {MARKUP}").click()
        confirm(page, "Send")
        expect(page.get_by_role("dialog")).to_contain_text("JSONDelivered")
        assert len(receiver.posts) == 1
        confirm(page, "Done")
    made = rule_of(service)
    assert (made["hours"], len(made["days"])) == ({"start": "22:00", "end": "06:00"}, 6)

    page.get_by_role("link", name=f"Edit {MARKUP}").click()
    page.get_by_label("Raise an alert when").select_option("Someone stays too long")
    page.get_by_label(re.compile("^Where")).select_option("hall")
    page.get_by_role("spinbutton", name="For at least").press("ControlOrMeta+a")  # in Firefox, `fill` would append
    page.keyboard.type("45")
    assert SECRET not in page.content()
    service.http.patch(f"/v1/rules/{made['id']}", json={"name": "Renamed elsewhere"}).raise_for_status()
    save(page)
    edited = {"name": "Renamed elsewhere", "when": "stays", "sensor": "hall", "for_s": 2700, "notify": made["notify"]}
    assert {key: value for key, value in rule_of(service).items() if key in edited} == edited

    page.get_by_role("switch", name="Renamed elsewhere is on").click()
    expect(main(page)).to_contain_text("Switched off")


def test_the_form_makes_every_kind_of_rule_as_the_service_would_by_default(page, service):
    ada = service.enrol("Ada")
    service.show(status=Status.DOWN)
    go_to(page, "People")
    page.get_by_role("link", name="Ada").click()
    button(page, "Edit group, note and consent").click()
    for label, text in (("Group", "Residents"), ("Consent given on", "2026-01-02"), ("Note", "Uses a stick")):
        page.get_by_role("dialog").get_by_label(label).fill(text)
    confirm(page, "Save")
    expect(card(page, "About")).to_contain_text(re.compile("Residents.*2 Jan 2026.*Uses a stick"))
    assert service.get(f"/v1/people/{ada}/profile")["consent_date"] == "2026-01-02"

    go_to(page, "Rules")
    needs = {"stays": {"for_s": 1800}, "not_seen": {"hours": {"end": "10:00"}}, "crowd": {"more_than": 4}}
    for when in When:
        who = {} if when in ("stranger", "crowd", "sensor_down") else {"group": "Residents"}
        page.get_by_role("link", name="New rule").click()
        page.get_by_label("Name").fill(when)
        page.get_by_label("Raise an alert when").select_option(when)
        if who:
            page.get_by_label(re.compile("^Who")).select_option("Group: Residents")
        save(page)
        made = next(rule for rule in service.get("/v1/rules")["rules"] if rule["name"] == when)
        default = add_rule(service, when, f"{when} by default", **who, **needs.get(when, {}))
        assert {key for key in made if made[key] != default[key]} <= {"id", "name", "cannot_judge"}
    expect(main(page)).to_contain_text("It cannot be judged just now")

    go_to(page, "Alerts")
    button(page, "Disarm").click()
    button(page, "Change the time zone").click()
    confirm(page, "Save")
    expect(card(page, "Arming")).to_contain_text(re.compile("Disarmed.*Asia/Tokyo"))


def test_staff_see_an_alert_on_any_page_look_at_what_happened_and_acknowledge_it(tab, service, monkeypatch):
    monkeypatch.setattr(clips, "HALF_S", 0.4)
    monkeypatch.setattr(clips, "LATE_S", 0)
    monkeypatch.setattr(paths, "SAVE_INTERVAL_S", 0)
    service.show()
    carer = make_token(service, "staff")
    page = sign_in(tab, service, carer["token"])
    go_to(page, "People")
    add_rule(service, name=MARKUP, clip=True)
    filmed(service, seen(1))
    service.show(seen(1, at=(0.5, 3.0)))

    banner = page.get_by_role("region", name="Open alert")
    expect(banner).to_contain_text(MARKUP)
    assert page.title().startswith("(1)")
    banner.get_by_role("link", name="Look").click()
    expect(plan(page).locator(".trail")).to_have_attribute("d", re.compile("^M.+L"))
    expect(card(page, "Silhouettes").locator(".mask.tint-unknown")).to_have_count(1)
    slider = page.get_by_role("slider")
    button(page, "Play").click()
    expect(slider).to_have_value(slider.get_attribute("max"))

    button(banner, "Acknowledge").click()
    expect(banner).to_have_count(0)
    expect(card(page, "What happened")).to_contain_text(f"Acknowledged by {carer['name']}")
    go_to(page, "Alerts")
    expect(card(page, "Acknowledged")).to_contain_text(MARKUP)
    assert alerts_of(service)[0]["acknowledged"]
    assert button(page, "Disarm").count() == page.locator("img[src=x]").count() == 0


def test_a_carer_s_token_expires_is_kept_from_a_bedroom_and_pauses_only_for_a_set_time(page, service):
    service.show(seen(1, service.enrol("Ada")), sensor="bedroom")
    expect(here(page, "Ada")).to_be_visible()
    go_to(page, "Admin")
    button(page, "New token").click()
    page.get_by_label("Name").fill("carer")
    page.get_by_label("Role").select_option("Staff")
    page.get_by_label("Expires after").fill("30")
    page.get_by_label("bedroom").check()
    confirm(page, "Create")
    token = page.get_by_role("textbox", name="Token").input_value()
    confirm(page, "Done")
    expect(card(page, "Access tokens")).to_contain_text(re.compile("Staff · expires .* no pictures from bedroom"))

    sign_in(page, service, token)
    expect(page.get_by_role("banner")).to_contain_text("carerStaff")
    expect(button(here(page, "Ada"), "Wrong name?")).to_be_visible()
    button(page, "Pause bedroom").click()
    expect(page.get_by_role("dialog")).not_to_contain_text("Until it is resumed")
    confirm(page, "Pause")
    service.show(sensor="bedroom", status=Status.PAUSED)
    expect(page.get_by_role("list", name="Rooms")).to_contain_text("Paused until")
    button(page, "Resume bedroom").click()
    wait_for(lambda: not service.get("/v1/sensors/bedroom")["paused"])
    go_to(page, "Live")
    expect(picture(page)).to_contain_text("Your token may not see")
    for title in ("Visits", "Events"):
        go_to(page, title)
        assert button(page, "Export CSV").count() == 0
