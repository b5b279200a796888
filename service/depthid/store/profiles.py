"""What is noted of a person beside their name."""

from dataclasses import dataclass
from datetime import date
from sqlite3 import Connection


@dataclass(frozen=True, slots=True)
class StoredProfile:
    group: str | None = None
    note: str | None = None
    consent_date: date | None = None


def read_profiles(connection: Connection) -> dict[str, StoredProfile]:
    """By `person_id`. Someone who is missing has an empty one."""
    return {
        person_id: StoredProfile(group, note, consent and date.fromisoformat(consent))
        for person_id, group, note, consent in connection.execute("SELECT * FROM profiles")
    }


def read_groups(connection: Connection) -> dict[str, str]:
    """By `person_id`."""
    query = "SELECT person_id, group_name FROM profiles WHERE group_name IS NOT NULL"
    return {row["person_id"]: row["group_name"] for row in connection.execute(query)}


def save_profile(connection: Connection, person_id: str, profile: StoredProfile) -> None:
    consent = profile.consent_date and profile.consent_date.isoformat()
    values = (person_id, profile.group, profile.note, consent)
    connection.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?)", values)
