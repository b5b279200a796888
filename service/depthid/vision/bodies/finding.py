"""From a mask to bodies, each of which may be a person or a thing."""

from depthid.domain.arrays import Floats, Mask
from depthid.domain.frame import Frame
from depthid.vision.bodies.body import Body
from depthid.vision.bodies.grouping import group_parts
from depthid.vision.bodies.heads import HeadJudge
from depthid.vision.bodies.measuring import measure_bodies
from depthid.vision.bodies.parts import find_parts, locate_heads
from depthid.vision.grid import Grid, Labels


def find_bodies(
    frame: Frame, grid: Grid, mask: Mask, heads: HeadJudge, expected_m: Floats
) -> tuple[Labels, list[Body]]:
    """The grid has the frame loaded. `expected_m` is (N, 3): x, y and top of the people being followed."""
    parts = find_parts(grid.view, mask)
    likeness = heads.likeness(frame, grid.floor, locate_heads(grid.view, mask, parts.records))
    leaders = group_parts(parts, likeness, expected_m)
    return parts.labels, measure_bodies(grid.view, parts.labels, parts.records["crown"][leaders], likeness[leaders])
