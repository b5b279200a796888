"""What is known of one body in one frame."""

from typing import NamedTuple

from depthid.domain.observation import Flaw, Posture

MAX_CUT_M = 0.22  # of outline on the frame's edge: more than a hand, less than a trunk
MAX_HIDDEN_SHARE = 0.22  # of the outline
MAX_CONTACT_M = 0.35  # of outline shared with another body
MAX_AREA_M2 = 1.3
MIN_SOLID_M2 = 0.015  # of a body that starts or revives a track


class Body(NamedTuple):
    """A person, or anything else that is not background. Lengths are in metres, and x, y, z are floor coordinates."""

    first_row: float
    first_column: float
    last_row: float
    last_column: float
    x: float
    y: float
    top: float
    bottom: float
    head_x: float
    head_y: float
    head_row: float
    head_column: float
    head_likeness: float
    depth: float
    area_m2: float  # as seen from the sensor
    length: float  # along the floor
    solid_m2: float  # the area inside the outline, which ragged noise lacks
    outline: float
    cut: float  # the outline that lies on the frame's edge or an ignored region
    hidden: float  # that passes behind something
    contact: float  # that touches another body
    unseen_top: float  # that is cut or hidden at head height, so that the real top may be higher
    postures: tuple[float, ...] = (0.0,) * len(Posture)  # the probability that it is a person in each, once judged
    person_likeness: float = 0.0  # their sum

    def judged(self, postures: tuple[float, ...]) -> "Body":
        return self._replace(postures=postures, person_likeness=sum(postures))

    @property
    def standing(self) -> float:
        return self.postures[0]

    @property
    def is_down(self) -> bool:
        """Whether, if it is a person, they more likely lie or are on the floor than stand or sit."""
        return sum(self.postures[2:]) > sum(self.postures[:2])

    @property
    def is_top_seen(self) -> bool:
        return self.unseen_top < 0.1

    @property
    def is_cut(self) -> bool:
        return self.cut > MAX_CUT_M or (self.cut > 0.08 and not self.is_top_seen)

    @property
    def is_occluded(self) -> bool:
        return self.hidden > MAX_HIDDEN_SHARE * self.outline

    @property
    def has_head(self) -> bool:
        return self.head_likeness > 0.5

    def spans(self, row: int, column: int) -> bool:
        return self.first_row <= row <= self.last_row and self.first_column <= column <= self.last_column

    def flaws(self, max_range_m: float) -> tuple[Flaw, ...]:
        return (
            (Flaw.CUT,) * self.is_cut
            + (Flaw.OCCLUDED,) * self.is_occluded
            + (Flaw.MERGED,) * (self.contact > MAX_CONTACT_M or self.area_m2 > MAX_AREA_M2)
            + (Flaw.TOO_FAR,) * (self.depth > max_range_m)
        )
