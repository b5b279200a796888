"""A group is a name that people and rules share."""

from sqlite3 import Connection

from depthid.store.people import clean_name, name_key, sort_key
from depthid.store.profiles import read_groups
from depthid.store.rules import read_rules


def groups_in_use(connection: Connection) -> list[str]:
    of_rules = {stored.rule.group for stored in read_rules(connection).values() if stored.rule.group}
    return sorted({*read_groups(connection).values(), *of_rules}, key=sort_key)


def spell_group(connection: Connection, typed: str) -> str:
    """As it is spelt already, if it is in use, so that "Staff" and "staff" are one group."""
    name = clean_name(typed)
    return next((group for group in groups_in_use(connection) if name_key(group) == name_key(name)), name)
