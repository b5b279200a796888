"""The settings of one sensor."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from depthid.config.section import Section
from depthid.domain.geometry import Floor
from depthid.sources.options import KINECT, MAX_SIDE_PX, ROTATIONS_DEG, parse_size

_Positive = Annotated[float, Field(gt=0)]


class SensorSettings(Section):
    source: str = Field(KINECT, description="`kinect`, `realsense`, `orbbec`, a recording to play, or a `.py` file.")
    serial: str | None = Field(None, description="Which sensor, where a PC has several of a kind.")
    driver: Literal["auto", "libfreenect2", "sdk"] = Field("auto", description="A Kinect's. `sdk` is the Windows SDK.")
    pipeline: Literal["auto", "cuda", "opencl", "cpu"] = Field("auto", description="Where libfreenect2 decodes depth.")
    height_m: float | None = Field(None, gt=0, le=10, description="Above the floor. Unset, the floor is found.")
    tilt_deg: float | None = Field(None, ge=-90, le=90, description="Down from level. Goes with `height_m`.")
    rotate_deg: int = Field(0, description="90, 180 or 270: turns each frame clockwise, to make it upright.")
    roll_deg: float | None = Field(None, ge=-180, le=180, description="How far upright things then lean to the right.")
    max_people: int = Field(16, ge=1, le=64, description="People followed at once.")
    max_range_m: float = Field(4.5, gt=0, le=20, description="Distance beyond which people are not named.")
    loop: bool = Field(False, description="Play a recording again when it ends.")
    fps: float | None = Field(
        None, gt=0, le=1000, description="Frames a second of a RealSense, an Orbbec, or a recording without times."
    )
    size: str | None = Field(None, description="Such as `848x480`: of a RealSense, an Orbbec, or headerless frames.")
    intrinsics: tuple[_Positive, _Positive, float, float] | None = Field(
        None, description="A recording's fx, fy, cx, cy."
    )
    depth_scale: _Positive | None = Field(None, description="Millimetres for each unit of a recording.")
    topic: str | None = Field(None, description="Which depth stream, where a bag has several.")
    segmented: bool = Field(False, description="The recording's background is already zero.")
    mirrored: bool = Field(False, description="The recording has left and right swapped.")

    @field_validator("rotate_deg")
    @classmethod
    def _is_quarter_turns(cls, value: int) -> int:
        if value not in ROTATIONS_DEG:
            raise ValueError("must be 0, 90, 180 or 270")
        return value

    @field_validator("size")
    @classmethod
    def _is_width_and_height(cls, value: str | None) -> str | None:
        if value is not None and not all(1 <= side <= MAX_SIDE_PX for side in parse_size(value) or [0]):
            raise ValueError(f"must be a width and a height, as in 848x480, of at most {MAX_SIDE_PX} pixels")
        return value

    @model_validator(mode="after")
    def _mounting_is_whole(self) -> Self:
        if (self.height_m is None) != (self.tilt_deg is None):
            raise ValueError("height_m and tilt_deg go together")
        return self

    @property
    def floor(self) -> Floor | None:
        if self.height_m is None or self.tilt_deg is None:
            return None
        return Floor.from_mounting(self.height_m, self.tilt_deg, self.roll_deg or 0)
