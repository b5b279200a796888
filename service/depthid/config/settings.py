"""Every setting, with its default and its limits."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import Field, SecretStr, StringConstraints

from depthid.config.alerts import AlertSettings
from depthid.config.api import ApiSettings, BackupSettings, HistorySettings, MqttSettings, PresenceSettings
from depthid.config.section import Section
from depthid.config.sensors import SensorSettings

Positive = Annotated[float, Field(gt=0)]
# Lower case, because a name is also part of a URL, an MQTT topic and an environment variable.
SENSOR_NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,39}$"
SensorName = Annotated[str, StringConstraints(pattern=SENSOR_NAME_PATTERN)]
SENSOR_NAME_RULE = "a sensor's name is up to 40 lower-case letters, digits, - and _"


class IdentitySettings(Section):
    sensors: tuple[SensorName, ...] = Field((), description="The sensors that this worker serves. Empty means all.")
    visitors: bool = Field(False, description="Give people who are not enrolled an anonymous id, held in memory.")
    visitor_lifetime_s: Positive = Field(600, description="Time out of sight after which a visitor is forgotten.")


class GallerySettings(Section):
    learn: bool = Field(False, description="Add samples of enrolled people from sightings that are beyond doubt.")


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
    gallery: GallerySettings = GallerySettings()
    redis: RedisSettings = RedisSettings()
    api: ApiSettings = ApiSettings()
    presence: PresenceSettings = PresenceSettings()
    history: HistorySettings = HistorySettings()
    alerts: AlertSettings = AlertSettings()
    backups: BackupSettings = BackupSettings()
    mqtt: MqttSettings = MqttSettings()
    metrics: MetricsSettings = MetricsSettings()
    log: LogSettings = LogSettings()
