"""Showing and changing a person's group, note and date of consent."""

import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection

from depthid.alerts.groups import spell_group
from depthid.domain.errors import InputError
from depthid.schemas.profiles import Profile, ProfileChange
from depthid.store import audit
from depthid.store.database import Database
from depthid.store.people import list_people, require_person
from depthid.store.profiles import StoredProfile, read_profiles, save_profile


def describe_profiles(connection: Connection, with_notes: bool = True) -> dict[str, Profile]:
    """Of everyone enrolled, by `person_id`."""
    stored, profiles = read_profiles(connection), {}
    for person in list_people(connection):
        own = stored.get(person.person_id, StoredProfile())
        profiles[person.person_id] = Profile(
            person_id=person.person_id,
            person=person.name,
            group=own.group,
            note=own.note if with_notes else None,
            consent_date=own.consent_date,
        )
    return profiles


def change_profile(database: Database, actor: str, person_id: str, change: ProfileChange) -> Profile:
    given = change.model_fields_set
    # A day's grace, since it may be tomorrow already where the site is.
    if change.consent_date and change.consent_date > (datetime.now(UTC) + timedelta(days=1)).date():
        raise InputError("the date of consent is in the future")
    with database.write() as connection:
        require_person(connection, person_id)
        profile = read_profiles(connection).get(person_id, StoredProfile())
        if "group" in given:
            typed = (change.group or "").strip()
            profile = replace(profile, group=spell_group(connection, typed) if typed else None)
        if "note" in given:
            profile = replace(profile, note=_clean_note(change.note or "") or None)
        if "consent_date" in given:
            profile = replace(profile, consent_date=change.consent_date or None)
        if given:
            save_profile(connection, person_id, profile)
            audit.record(connection, actor, "person.profile", person_id, ", ".join(sorted(given)).replace("_", " "))
        return describe_profiles(connection)[person_id]


def _clean_note(typed: str) -> str:
    note = "\n".join(typed.strip().splitlines())
    if any(unicodedata.category(char) in ("Cc", "Cs") and char not in "\n\t" for char in note):
        raise InputError("the note has a control character or is not valid Unicode")
    return unicodedata.normalize("NFC", note)
