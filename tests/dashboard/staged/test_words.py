"""Names as people type them, and the service's codes in words."""

from typing import get_args

import pytest
from playwright.sync_api import expect

from depthid.api.routes.enrolment import Upload
from depthid.config.sensors import SensorSettings
from depthid.domain.events import EventType
from depthid.domain.identity import Reason
from depthid.domain.observation import Flaw, Posture
from depthid.store.audit import Action
from depthid.store.people import add_person
from depthid.store.tokens import Role
from tests.dashboard.steps import button, go_to, main, module, sign_in

NAMES = ["Ada", "Bjørn", "Émile", "Łukasz", "Room 2", "Room 10", "Zoë O’Neil"]


def test_people_are_sorted_as_in_a_dictionary_and_found_without_their_accents(page, service):
    with service.database.write() as connection:
        for name in reversed(NAMES):
            add_person(connection, name, 0)
    go_to(page, "People")
    shown = main(page).get_by_role("heading", level=2)
    expect(shown).to_have_text(NAMES)
    for typed, found in (("lukasz", "Łukasz"), (" EMILE", "Émile"), ("bjorn", "Bjørn"), ("zoe o'n", NAMES[-1])):
        page.get_by_role("searchbox").fill(typed)
        expect(shown).to_have_text([found])

    button(page, "Upload recordings").click()
    labels = (
        page.get_by_role("dialog")
        .locator("[name]")
        .evaluate_all(
            "(all) => Object.fromEntries(all.map((one) => [one.name, one.labels[0].textContent.toLowerCase()]))"
        )
    )
    assert labels.keys() == Upload.model_fields.keys() - {"person_id"}
    assert all(label.startswith(name.replace("_", " ")) for name, label in labels.items())  # as errors call them


def test_every_code_has_words(page):
    for path, table, codes in (
        ("admin/audit.js", "DEEDS", get_args(Action)),
        ("history/events.js", "WORDING", EventType),
        ("core/words.js", "REASONS", Reason),
        ("core/words.js", "POSTURES", Posture),
        ("core/words.js", "ROLES", Role),
        ("live/flaws.js", "FLAWS", Flaw),
    ):
        assert set(module(page, path, f"Object.keys(m.{table})")) == set(codes)
    assert set(module(page, "now/problems.js", "Object.values(m.SETTINGS)")) <= SensorSettings.model_fields.keys()


@pytest.mark.parametrize("settings", [{"token": "x"}])
def test_a_weak_admin_token_is_warned_of(tab, service):
    expect(sign_in(tab, service, "x").get_by_text("The admin token is so short or simple")).to_be_visible()
