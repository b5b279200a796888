"""What a driver tells the watchdog, besides frames."""

from dataclasses import dataclass
from typing import TypeAlias

from depthid.domain.frame import Frame
from depthid.sources.options import Decoder


@dataclass(frozen=True, slots=True)
class Opening:
    """The sensor is there, and the driver is about to make the calls that can crash."""

    serial: str | None
    pipeline: Decoder | None


@dataclass(frozen=True, slots=True)
class Started:
    """Frames should follow."""


@dataclass(frozen=True, slots=True)
class Failed:
    """The driver's last word."""

    reason: str


Report: TypeAlias = Frame | Opening | Started | Failed
