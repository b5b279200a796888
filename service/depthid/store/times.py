"""History keeps Unix times as whole milliseconds."""

from dataclasses import dataclass

FOREVER_MS = 2**62


def to_ms(time_s: float) -> int:
    return round(time_s * 1000)


def to_s(time_ms: int | None) -> float | None:
    return None if time_ms is None else time_ms / 1000


@dataclass(frozen=True, slots=True)
class Window:
    """None leaves that side open."""

    since_s: float | None = None
    until_s: float | None = None  # exclusive

    def bounds_ms(self) -> dict[str, int]:
        """A query's parameters."""
        return {
            "since_ms": -FOREVER_MS if self.since_s is None else to_ms(self.since_s),
            "until_ms": FOREVER_MS if self.until_s is None else to_ms(self.until_s),
        }
