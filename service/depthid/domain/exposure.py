"""The kind of a view: how much of a person the sensor saw, and from where, whoever they are."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Exposure:
    """The defaults are those of a whole, upright adult before a wall sensor."""

    span_m: float = 1.7  # of the heights at which there are readings: less when seated, hidden or in dark cloth
    area_m2: float = 0.5  # less from the side
    range_m: float = 3.0
    steepness: float = 0.3  # the sine of the angle at which the sensor looks down on them
