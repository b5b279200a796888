"""What the name of a file, or of an array in one, says about its content."""

import re
from collections.abc import Callable

from depthid.domain.errors import InputError

_BODY = re.compile(r"body.?index|body.?idx|body|user.?map|masks?|labels?", re.IGNORECASE)
_NOT_DEPTH = re.compile(r"(?<![a-z])ir(?![a-z])|infra(red|\d)|colou?r|rgb|thumb|preview|confidence", re.IGNORECASE)
# BIWI gives each file of one frame its own letter and time: 000_000123-b_1354_depth.pgm.
_BIWI_PART = re.compile(r"-[a-e]_\d+(?=_)")
_NUMBER = re.compile(r"\d+(?:\.\d+(?!\.?\d))?")  # in 10.15.30.5, only the last dot is a decimal point
_TIME = re.compile(r"t|ts|(depth_?)?(times?|(time_?)?stamps?)(_(?P<unit>[mun]?s))?", re.IGNORECASE)


def says_depth(name: str) -> bool:
    return "depth" in name.lower()


def says_body_index(name: str) -> bool:
    return _BODY.search(name) is not None


def says_time(name: str, group: str) -> bool:
    """Whether an array holds the times of the frames in `group`."""
    its_group, _, last = name.rpartition("/")
    return its_group == group and _TIME.fullmatch(last) is not None


def units_a_second(name: str) -> float | None:
    """1000 for an array called `time_ms`; None if its name has no unit."""
    match = _TIME.fullmatch(name.rpartition("/")[2].lower())
    return {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}.get(match["unit"]) if match else None


def may_be_depth(name: str) -> bool:
    """False for infrared, previews and the like, which can have the type and size of depth."""
    return not (_NOT_DEPTH.search(name) or says_body_index(name))


def prefer(candidates: list[str], *signs: Callable[[str], bool]) -> list[str]:
    """Narrow the candidates by each sign in turn, passing over a sign that none of them shows."""
    for sign in signs:
        candidates = list(filter(sign, candidates)) or candidates
    return candidates


def choose_stream(origin: object, streams: list[str], wanted: str | None, noun: str) -> str:
    """The depth among a file's 16-bit and float streams, or the one that `--topic` names."""
    if wanted is None:
        chosen = [name for name in streams if says_depth(name) or may_be_depth(name)]
        chosen = prefer(chosen, says_depth, lambda name: not _NOT_DEPTH.search(name.replace("to_color", "")))
    else:
        chosen = [name for name in streams if name.strip("/").lower() == wanted.strip("/").lower()]
    if len(chosen) == 1:
        return chosen[0]
    if chosen:
        raise InputError(f"{origin}: has several depth {noun}s ({', '.join(chosen)}); choose one with --topic")
    if not streams:
        raise InputError(f"{origin}: has no depth {noun}: none holds 16-bit or float images")
    named = f" named {wanted}" if wanted else ""
    raise InputError(f"{origin}: has no depth {noun}{named}; --topic may be one of {', '.join(streams)}")


def series(name: str) -> str:
    """What the names of all frames of one stream share: `Depth_12.PNG` gives `depth_#.png`."""
    return _NUMBER.sub("#", _BIWI_PART.sub("", name)).lower()


def number_texts(name: str) -> list[str]:
    return _NUMBER.findall(_BIWI_PART.sub("", name))


def numbers(name: str) -> tuple[int, ...]:
    """What a frame and its body index share, whether or not their numbers are padded."""
    return tuple(map(int, re.findall(r"\d+", _BIWI_PART.sub("", name))))


def subject(stem: str) -> str:
    """What a depth file and its body index share: `walk_depth` and `walk-mask` both give `walk`."""
    return re.sub(r"depth|[\W_]", "", _BODY.sub("", _BIWI_PART.sub("", stem)).lower())
