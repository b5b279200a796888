"""A rule's values as they are typed."""

import re
import sys

import typer

from depthid.domain.errors import InputError
from depthid.domain.rule import Day

UNITS_S = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}


def ask_url() -> str:
    """Typed on the command line, it would stay in the shell's history."""
    return str(typer.prompt("URL", hide_input=True)) if sys.stdin.isatty() else sys.stdin.readline()


def parse_seconds(text: str | None) -> float | None:
    if text is None:
        return None
    if found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?(|s|m|min|h|d)", text.strip().lower()):
        return float(found[1]) * UNITS_S[found[2]]
    raise InputError(f"{text!r} is not a length of time; write 10s, 30m or 2h")


def parse_hours(text: str) -> dict[str, str]:
    clock = r"([01]?[0-9]|2[0-4])(?:[:.]([0-5][0-9]))?"
    if found := re.fullmatch(rf"{clock} ?[-–] ?{clock}", text.strip()):
        return {"start": f"{found[1]}:{found[2] or '00'}", "end": f"{found[3]}:{found[4] or '00'}"}
    raise InputError(f"{text!r} are not hours; write 22:00-06:00")


def parse_days(text: str) -> list[Day]:
    week, days = list(Day), set[Day]()
    for part in re.split(r"[\s,]+", re.sub(r"\s*[-–]\s*", "-", text.strip().lower())):
        ends = [end[:3] for end in part.split("-")]
        if len(ends) > 2 or not set(ends) <= set(week):
            raise InputError(f"{text!r} are not days; write mon-fri or sat,sun")
        first, last = week.index(Day(ends[0])), week.index(Day(ends[-1]))
        days.update(week[(first + step) % 7] for step in range((last - first) % 7 + 1))
    return [day for day in week if day in days]
