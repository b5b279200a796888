"""Enrolled people. This is the only table that holds a name; everything else refers to `person_id`."""

import re
import secrets
import unicodedata
from dataclasses import dataclass
from sqlite3 import Connection

from depthid.domain.errors import InputError, NotFoundError

MAX_NAME_LENGTH = 100
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in Persian and Indic scripts
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159"  # letters and symbols to Unicode, but drawn as nothing
# Letters that Unicode does not take apart into a plain one and an accent.
_PLAIN_LETTERS = str.maketrans(dict(zip("łøđðħŧ\u0131", "loddhti", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})
_SELECT = "SELECT person_id, name, created_at_s FROM people"


class NameTakenError(InputError):
    """Someone else is enrolled under this name."""


@dataclass(frozen=True, slots=True)
class Person:
    person_id: str  # random and permanent
    name: str
    created_at_s: float


def clean_name(typed: str) -> str:
    """The name as it is stored: NFC, with single spaces, and without the invisible marks that pasting brings."""
    name = _tidy(typed)
    if not any(unicodedata.category(char)[0] in "LNPS" and char not in _BLANKS for char in name):
        raise InputError("a name needs a character that can be seen")
    return name


def _tidy(typed: str) -> str:
    visible = "".join(char for char in typed if char in _JOINERS or unicodedata.category(char) != "Cf")
    name = unicodedata.normalize("NFC", " ".join(visible.split()))
    if not name.strip(_JOINERS + " "):
        raise InputError("a name cannot be empty")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"a name has at most {MAX_NAME_LENGTH} characters; this one has {len(name)}")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise InputError(f"the name {name!a} has a control character or is not valid Unicode")
    return name


def name_key(name: str) -> str:
    """Equal for names that count as one. This is Unicode's canonical caseless match."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", _tidy(name)).casefold())


def sort_key(name: str) -> tuple[list[str | int], str]:
    """As in a telephone book: case and accents only break ties, and "Room 2" comes before "Room 10"."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN_LETTERS)
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", plain))], name


def list_people(connection: Connection) -> list[Person]:
    return sorted((Person(*row) for row in connection.execute(_SELECT)), key=lambda person: sort_key(person.name))


def names_by_id(connection: Connection) -> dict[str, str]:
    return {person.person_id: person.name for person in list_people(connection)}


def get_person(connection: Connection, person_id: str) -> Person | None:
    rows = connection.execute(f"{_SELECT} WHERE person_id = ?", (person_id,)).fetchall()
    return Person(*rows[0]) if rows else None


def find_person(connection: Connection, name: str) -> Person | None:
    """By name, in any case or Unicode form."""
    rows = connection.execute(f"{_SELECT} WHERE name_key = ?", (name_key(name),)).fetchall()
    return Person(*rows[0]) if rows else None


def add_person(connection: Connection, name: str, now_s: float) -> Person:
    _refuse_taken(connection, name, by_other_than=None)
    person = Person(secrets.token_hex(8), clean_name(name), now_s)
    connection.execute("INSERT INTO people VALUES (?, ?, ?, ?)", (person.person_id, person.name, name_key(name), now_s))
    return person


def rename_person(connection: Connection, person_id: str, name: str) -> Person | None:
    """The person under their new name, or None if there is nobody with this id."""
    _refuse_taken(connection, name, by_other_than=person_id)
    connection.execute(
        "UPDATE people SET name = ?, name_key = ? WHERE person_id = ?", (clean_name(name), name_key(name), person_id)
    )
    return get_person(connection, person_id)


def delete_person(connection: Connection, person_id: str) -> bool:
    """Delete a person with their samples and templates. On its own, this leaves their bytes in the file."""
    return connection.execute("DELETE FROM people WHERE person_id = ?", (person_id,)).rowcount > 0


def _refuse_taken(connection: Connection, name: str, by_other_than: str | None) -> None:
    holder = find_person(connection, name)
    if holder and holder.person_id != by_other_than:
        raise NameTakenError(f"{holder.name} is already enrolled")


def require_person(connection: Connection, person_id: str) -> Person:
    if person := get_person(connection, person_id):
        return person
    raise NotFoundError("nobody is enrolled with this id")
