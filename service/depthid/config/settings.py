"""Every setting, with its default and its limits."""

from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import Field, SecretStr, StringConstraints, model_validator

from depthid.config.api import ApiSettings, HistorySettings, MqttSettings, PresenceSettings
from depthid.config.section import Section
from depthid.domain.geometry import Floor

Positive = Annotated[float, Field(gt=0)]
# Lower case, because a name is also part of a URL, an MQTT topic and an environment variable.
SENSOR_NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,39}$"
SensorName = Annotated[str, StringConstraints(pattern=SENSOR_NAME_PATTERN)]
SENSOR_NAME_RULE = "a sensor's name is up to 40 lower-case letters, digits, - and _"


class SensorSettings(Section):
    source: str = Field("kinect", description="`kinect`, or a recording to play.")
    serial: str | None = Field(None, description="Which Kinect, where a PC has several.")
    driver: Literal["auto", "libfreenect2", "sdk"] = Field("auto", description="`sdk` is the Windows SDK.")
    pipeline: Literal["auto", "cuda", "opencl", "cpu"] = Field("auto", description="Where libfreenect2 decodes depth.")
    height_m: float | None = Field(None, gt=0, le=10, description="Above the floor. Unset, the floor is found.")
    tilt_deg: float | None = Field(None, ge=-90, le=90, description="Down from level. Goes with `height_m`.")
    roll_deg: float = Field(0, ge=-180, le=180, description="About the optical axis. Needs `height_m`.")
    max_people: int = Field(16, ge=1, le=64, description="People followed at once.")
    max_range_m: float = Field(4.5, gt=0, le=20, description="Distance beyond which people are not named.")
    loop: bool = Field(False, description="Play a recording again when it ends.")
    fps: float | None = Field(None, gt=0, le=1000, description="Frames a second of a recording without times.")
    intrinsics: tuple[Positive, Positive, float, float] | None = Field(
        None, description="A recording's fx, fy, cx, cy."
    )
    depth_scale: Positive | None = Field(None, description="Millimetres for each unit of a recording.")
    segmented: bool = Field(False, description="The recording's background is already zero.")
    mirrored: bool = Field(False, description="The recording has left and right swapped.")

    @model_validator(mode="after")
    def _mounting_is_whole(self) -> Self:
        if (self.height_m is None) != (self.tilt_deg is None):
            raise ValueError("height_m and tilt_deg go together")
        if self.roll_deg and self.height_m is None:
            raise ValueError("roll_deg needs height_m and tilt_deg too")
        return self

    @property
    def floor(self) -> Floor | None:
        if self.height_m is None or self.tilt_deg is None:
            return None
        return Floor.from_mounting(self.height_m, self.tilt_deg, self.roll_deg)


class IdentitySettings(Section):
    sensors: tuple[SensorName, ...] = Field((), description="The sensors that this worker serves. Empty means all.")
    visitors: bool = Field(False, description="Give people who are not enrolled an anonymous id, held in memory.")
    visitor_lifetime_s: Positive = Field(600, description="Time out of sight after which a visitor is forgotten.")


class RedisSettings(Section):
    url: SecretStr | None = Field(None, description="redis://host:port/db, or rediss:// for TLS.")
    password: SecretStr | None = Field(None, description="Needs no escaping, unlike a password in the URL.")
    ca_certificate: Path | None = Field(None, description="PEM file of the authority that signed Redis's certificate.")


class MetricsSettings(Section):
    host: str = Field("127.0.0.1", description="Address on which `capture` and `identity` serve /metrics.")
    port: int | None = Field(None, ge=1, le=65535, description="Their port. Unset, they serve none.")


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = Field("info", description="The least that is logged.")
    format: Literal["auto", "text", "json"] = Field("auto", description="`auto` is text on a terminal, else JSON.")


class Settings(Section):
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("depthid"), description="The data folder.")
    model: Path | None = Field(None, description="A model bundle. Unset, the one that comes with depthid.")
    provider: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where the CNN runs. `cuda` insists.")
    threads: int = Field(1, ge=1, le=256, description="CPU threads for the CNN.")
    token: SecretStr | None = Field(None, description="The admin token. Unset, one is made on the first start.")
    sensors: dict[SensorName, SensorSettings] = Field(default_factory=dict)
    identity: IdentitySettings = IdentitySettings()
    redis: RedisSettings = RedisSettings()
    api: ApiSettings = ApiSettings()
    presence: PresenceSettings = PresenceSettings()
    history: HistorySettings = HistorySettings()
    mqtt: MqttSettings = MqttSettings()
    metrics: MetricsSettings = MetricsSettings()
    log: LogSettings = LogSettings()
