import pytest

from depthid.domain.errors import InputError
from depthid.store import people
from depthid.store.database import Database


def test_people_sort_as_in_a_telephone_book(tmp_path):
    names = ["ada", "Ægir", "Émile", "Eve", "Lars", "Łukasz", "Øystein", "Room 2", "Room 10", "Zoë", "李"]
    with Database(tmp_path) as database, database.write() as connection:
        for name in reversed(names):
            people.add_person(connection, name, 0)
        assert [person.name for person in people.list_people(connection)] == names


@pytest.mark.parametrize(
    "name", ["\u200b", "\u3164", "\u2800 \u2800", "\ufe0f", "\u034f\u200d", "\u115f\u1160"], ids=ascii
)
def test_a_name_of_only_invisible_characters_is_refused(name):
    with pytest.raises(InputError):
        people.clean_name(name)


def test_someone_who_was_enrolled_under_an_invisible_name_can_still_be_found(tmp_path):
    with Database(tmp_path) as database, database.write() as connection:
        connection.execute(
            "INSERT INTO people (person_id, name, name_key, created_at_s) VALUES ('a', ?1, ?1, 0)", "\u3164"
        )
        assert people.find_person(connection, "\u3164").person_id == "a"
