"""What a driver is. It only talks to its sensor: it may block, raise or crash, and the watchdog deals with that."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from depthid.domain.frame import Frame
from depthid.sources.options import Decoder, SensorOptions


class SensorError(Exception):
    """Why there are no frames, in words for the operator."""


@dataclass(frozen=True, slots=True)
class Opening:
    """The sensor is there, and the driver is about to make the calls that can crash."""

    serial: str | None
    pipeline: Decoder | None = None
    is_last_resort: bool = False  # a faster pipeline is built in, and has been passed over


@dataclass(frozen=True, slots=True)
class Started:
    """Frames should follow."""

    fps: float | None  # None if they come at no set rate


Report: TypeAlias = Frame | Opening | Started


@dataclass(frozen=True, slots=True)
class Inventory:
    """What can be learnt without opening a sensor."""

    serials: tuple[str, ...] | None = None  # of those that are connected; None if the driver cannot tell
    pipelines: tuple[Decoder, ...] = ()


class Driver(Protocol):
    """Each module of this package is one."""

    def inventory(self) -> Inventory: ...

    def stream(self, options: SensorOptions, attempt: int) -> Generator[Report]:
        """`Opening`, `Started`, and then frames for ever: in millimetres, not mirrored, and on the device's clock.

        `attempt` counts the openings in a row that came to nothing, for a driver that has other ways to try.
        """


def choose_serial(make: str, wanted: str | None, connected: list[str]) -> str:
    if not connected:
        raise SensorError(f"no {make} is connected")
    if wanted and wanted not in connected:
        raise SensorError(f"no {make} with serial {wanted}; connected: {', '.join(connected)}")
    if not wanted and len(connected) > 1:
        raise SensorError(f"several {make}s are connected ({', '.join(connected)}); choose one by its serial")
    return wanted or connected[0]


@dataclass(frozen=True, slots=True, order=True)
class Mode:
    width: int
    height: int
    fps: int


def choose_mode(modes: list[Mode], default: Mode, options: SensorOptions) -> int:
    """The index of the mode that was asked for, and otherwise most like the sensor's default."""
    size, fps = options.frames.size_wh_px, options.frames.fps
    fitting = [mode for mode in modes if size in (None, (mode.width, mode.height)) and fps in (None, mode.fps)]
    if not fitting:
        offered = ", ".join(f"{mode.width}x{mode.height} at {mode.fps}" for mode in sorted(set(modes)))
        raise SensorError(f"the sensor has no such `size` and `fps`; it offers {offered}")

    def unlikeness(mode: Mode) -> tuple[int, int]:
        return abs(mode.width * mode.height - default.width * default.height), abs(mode.fps - default.fps)

    return modes.index(min(fitting, key=unlikeness))


def unwrapped(count: float, previous: float | None, period: float) -> float:
    """A counter that wraps round, as one that goes on from the `previous` result."""
    return count if previous is None else count + period * round((previous - count) / period)
