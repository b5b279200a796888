"""What the name of a file, or of an array in one, says about its content."""

import re
from collections.abc import Callable

_BODY = re.compile(r"body.?index|body.?idx|body|user.?map|masks?|labels?", re.IGNORECASE)
_NOT_DEPTH = re.compile(r"(?<![a-z])ir(?![a-z])|infrared|colou?r|rgb|thumb|preview|confidence", re.IGNORECASE)
# BIWI gives each file of one frame its own letter and time: 000_000123-b_1354_depth.pgm.
_BIWI_PART = re.compile(r"-[a-e]_\d+(?=_)")


def says_depth(name: str) -> bool:
    return "depth" in name.lower()


def says_body_index(name: str) -> bool:
    return _BODY.search(name) is not None


def may_be_depth(name: str) -> bool:
    """False for infrared, previews and the like, which can have the type and size of depth."""
    return not (_NOT_DEPTH.search(name) or says_body_index(name))


def prefer(candidates: list[str], *signs: Callable[[str], bool]) -> list[str]:
    """Narrow the candidates by each sign in turn, passing over a sign that none of them shows."""
    for sign in signs:
        candidates = list(filter(sign, candidates)) or candidates
    return candidates


def series(name: str) -> str:
    """What the names of all frames of one stream share: `Depth_12.PNG` gives `depth_#.png`."""
    return re.sub(r"\d+", "#", _BIWI_PART.sub("", name)).lower()


def numbers(name: str) -> tuple[int, ...]:
    """A frame's place in its series, whether or not its numbers are padded."""
    return tuple(map(int, re.findall(r"\d+", _BIWI_PART.sub("", name))))


def subject(stem: str) -> str:
    """What a depth file and its body index share: `walk_depth` and `walk-mask` both give `walk`."""
    return re.sub(r"depth|[\W_]", "", _BODY.sub("", _BIWI_PART.sub("", stem)).lower())
