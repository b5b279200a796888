"""Enrolling from the live view, while other things change."""

import re

import pytest
from playwright.sync_api import expect

from depthid.domain.messages import TrackPatch
from depthid.people.enrolment.live import MAX_OPEN
from depthid.store import samples
from tests.alerts.steps import change
from tests.api.service import seen
from tests.dashboard.steps import button, card, confirm, go_to, in_view, main, person_named, visit
from tests.support.figures import ADA, CY, patches_of, stand
from tests.support.waiting import wait_for


@pytest.fixture
def ada(service, pictures):
    person_id = service.enrol("Ada")
    service.show(seen(1))
    return person_id


def pick(page, label="Enrol"):
    with page.expect_response(re.compile("/v1/enrolments")):
        button(card(page, "In view"), label).click()


def collect(page, service, track, figure):
    progress = card(page, "Enrolment").get_by_text(re.compile("good views? "))
    before = progress.inner_text()
    wait_for(lambda: track in service.control().patches_until_s)
    for patch in patches_of(stand(figure, 1)):
        service.bus.publish(TrackPatch("hall", track, patch))
    expect(progress).not_to_have_text(before)


def test_a_renaming_meanwhile_makes_no_second_person_and_the_wrong_walker_is_left_out(page, service, ada):
    visit(page, f"live?enrol={ada}")
    expect(main(page)).to_contain_text("Pick Ada in the picture")
    pick(page)
    collect(page, service, 1, ADA)
    service.show(seen(2, at=(2, 5)))
    pick(page, "Same person")
    collect(page, service, 2, CY)

    button(page, "Review").click()
    review = page.get_by_role("dialog", name="Is this Ada?")
    expect(review).to_contain_text("does not look like Ada")
    assert [box.is_checked() for box in review.get_by_role("checkbox").all()] == [True, False]
    assert person_named(service, "Ada")["samples"] == 1
    change(service, f"/v1/people/{ada}", name="Ada Byron")
    confirm(page, "Save")
    expect(page.get_by_text("1 sample added to Ada Byron")).to_be_visible()
    assert [(each["name"], each["samples"]) for each in service.get("/v1/people")["people"]] == [("Ada Byron", 2)]


def test_an_erased_name_leaves_the_prompt_and_the_form(page, service, ada):
    bo = service.enrol("Bo")
    visit(page, f"live?enrol={bo}")
    expect(main(page)).to_contain_text("Pick Bo")
    service.http.delete(f"/v1/people/{bo}").raise_for_status()
    expect(main(page)).to_contain_text("Pick the person to enrol")
    pick(page)
    expect(page.get_by_label("Name")).to_have_value("")
    button(page, "Discard").click()

    visit(page, f"live?enrol={ada}")
    expect(main(page)).to_contain_text("Pick Ada")
    pick(page)
    expect(card(page, "Enrolment")).to_contain_text("Adding samples toAda")
    service.http.delete(f"/v1/people/{ada}").raise_for_status()
    expect(card(page, "Enrolment")).to_contain_text("has been erased")
    expect(page.get_by_label("Name")).to_have_value("")
    assert "Ada" not in page.content() + page.evaluate("JSON.stringify({...sessionStorage, ...localStorage})")


def test_an_enrolment_outlives_a_look_at_another_page_and_a_reload_and_takes_no_second_place(page, service, ada):
    go_to(page, "Live")
    pick(page)
    collect(page, service, 1, CY)
    page.get_by_label("Name").fill("Dee")
    go_to(page, "People")
    go_to(page, "Live")
    expect(page.get_by_label("Name")).to_have_value("Dee")

    page.reload()
    expect(card(page, "Enrolment")).to_contain_text("s of good views so far")
    assert button(in_view(page, "Unknown"), "Enrol").count() == 0
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Discard").click()
    for _ in range(MAX_OPEN):
        service.post("/v1/enrolments", sensor="hall", track=1)
    assert person_named(service, "Dee") is None


def test_learnt_samples_are_marked_and_removable_and_whoever_stopped_being_named_is_flagged(page, service, ada):
    service.enrol("Ada", CY)
    with service.database.write() as connection:
        samples.mark_learnt(connection, max(each.sample_id for each in samples.list_samples(connection)))
    # It takes a week of history for the service to say so.
    silent = service.get("/v1/people")["people"][0] | {"needs_samples": True, "unnamed_since": "2026-01-02T03:00:00Z"}
    page.route("**/v1/people", lambda route: route.fulfill(json={"people": [silent]}))
    page.route(f"**/v1/people/{ada}", lambda route: route.fulfill(json=silent))
    expect(main(page)).to_contain_text("Ada has not been named for days")
    page.get_by_role("link", name="See people").click()
    page.get_by_role("link", name="No longer named").click()
    expect(main(page)).to_contain_text("They have not been named since 2 Jan 2026")

    button(card(page, "Samples").get_by_role("listitem").filter(has_text="Learnt"), "Remove").click()
    confirm(page, "Remove")
    assert [each["learnt"] for each in service.get(f"/v1/people/{ada}/samples")["samples"]] == [False]
