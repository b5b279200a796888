"""Keeps the API's latest wishes at hand, so that no frame waits for the bus to be asked."""

from contextlib import suppress

from depthid.bus import Bus, BusError
from depthid.domain.messages import Control, SensorControl


class ControlFollower:
    def __init__(self, bus: Bus) -> None:
        self._subscription = bus.subscribe(Control)
        self._control: Control | None = None

    def step(self) -> None:
        with suppress(BusError):
            for delivery in self._subscription.read(0.5):
                if isinstance(delivery, Control):
                    self._control = delivery

    def of(self, sensor: str) -> SensorControl | None:
        """None until the API has spoken: a sensor that was paused must not see anyone just because it restarted."""
        control = self._control
        return None if control is None else control.sensors.get(sensor) or SensorControl()

    @property
    def last_track(self) -> int:
        return self._control.last_track if self._control else 0

    def close(self) -> None:
        self._subscription.close()
