import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.errors import InputError
from depthid.store import people
from depthid.store.database import Database


@pytest.fixture
def connection(tmp_path):
    with Database(tmp_path) as database, database.write() as opened:
        yield opened


@pytest.mark.parametrize(
    ("enrolled", "typed"),
    [
        ("Zoë", "ZOE\u0308"),
        ("Strauß", "STRAUSS"),
        ("Ada Lovelace", "  ada\u00a0 lovelace\r\n"),
        ("Ada", "\ufeffAda\u200b"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
    ],
)
def test_a_name_is_one_person_however_it_is_typed(connection, enrolled, typed):
    person = people.add_person(connection, enrolled, 0.0)
    assert people.find_person(connection, typed) == person
    with pytest.raises(people.NameTakenError, match=enrolled):
        people.add_person(connection, typed, 0.0)


@pytest.mark.parametrize("name", ["Zoë O'Neil", "<img src=x>", "=1+1", "a/b+#", "../x", "%", "李", "x'); DROP--"])
def test_odd_names_stay_text(connection, name):
    people.add_person(connection, "Zoe O'Neil", 0.0)
    person = people.add_person(connection, name, 0.0)
    assert people.get_person(connection, person.person_id).name == name
    assert people.find_person(connection, name) == person


@pytest.mark.parametrize("name", ["", " \t", "\u200b", "\u200d", "x" * 101, "a\x1b[31m", "a\0", "caf\udce9"])
def test_unusable_names_are_refused(name):
    with pytest.raises(InputError, match="name"):
        people.clean_name(name)


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=20))
def test_cleaning_is_stable_and_ignores_the_normal_form(text):
    name = people.clean_name(f"a{text}")
    assert people.clean_name(name) == name == people.clean_name(unicodedata.normalize("NFD", f"a{text}"))


def test_renaming_keeps_the_id_and_respects_other_names(connection):
    ada, bo = (people.add_person(connection, name, 0.0) for name in ("ada", "bo"))
    assert people.rename_person(connection, ada.person_id, "ADA") == people.Person(ada.person_id, "ADA", 0.0)
    with pytest.raises(people.NameTakenError):
        people.rename_person(connection, bo.person_id, "Ada")
    assert people.rename_person(connection, "nobody", "cy") is None


def test_someone_enrolled_again_is_a_new_person(connection):
    first = people.add_person(connection, "ada", 0.0)
    assert people.delete_person(connection, first.person_id)
    assert people.add_person(connection, "ada", 0.0).person_id != first.person_id
