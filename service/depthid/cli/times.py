"""Times as an operator types them, and spans as one reads them."""

import re
import time
from datetime import datetime, timedelta
from typing import Annotated

import typer

from depthid.domain.errors import InputError

UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
EXAMPLES = "today, yesterday, 14:30, 2026-03-01, 2026-03-01T14:30, or 30m, 12h or 7d ago"

TimeOption = Annotated[str | None, typer.Option(metavar="TIME", help=f"In local time: {EXAMPLES}.")]


def parse_time(text: str | None) -> float | None:
    """Unix seconds. A day without a time is its first moment."""
    if text is None:
        return None
    words = " ".join(text.lower().split())
    if words == "now":
        return time.time()
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([smhdw])( ago)?", words):
        return max(0, time.time() - int(ago[1]) * UNITS_S[ago[2]])
    if words and (named := re.fullmatch(rf"({'|'.join(DAYS)})? ?([0-9]{{1,2}}:[0-9:]+)?", words)):
        day = datetime.now().astimezone().date() + timedelta(DAYS[named[1] or "today"])
        words = f"{day} {named[2] or '0:00'}"
    try:
        return max(0, datetime.fromisoformat(re.sub(r"[ t]([0-9]:)", r" 0\1", words).upper()).timestamp())
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{text!r} is not a time; write {EXAMPLES}") from None


def spoken(seconds: float) -> str:
    """Such as 11 s, 4 min 20 s or 2 h 05 min."""
    minutes, rest_s = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02} min"
    return f"{minutes} min {rest_s:02} s" if minutes else f"{rest_s} s"
