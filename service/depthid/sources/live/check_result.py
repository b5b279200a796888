"""The result of one check of a PC."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class CheckResult:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str | None = None
