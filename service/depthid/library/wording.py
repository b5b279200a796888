"""The command line's notes and warnings, for a program."""

import re
import warnings

_FLAG = re.compile(r"(?<= )--(sensor-height(?: and --tilt)?|[a-z][a-z-]*)")


def in_keywords(message: str) -> str:
    """With the options of `open_recording` in place of flags."""
    return _FLAG.sub(lambda flag: "`mounting`" if "sensor" in flag[1] else f"`{flag[1].replace('-', '_')}`", message)


def warn(message: str) -> None:
    warnings.warn(in_keywords(message), UserWarning, stacklevel=3)
