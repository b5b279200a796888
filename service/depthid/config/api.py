"""The settings of the API process: HTTP, presence, history, backups and MQTT."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, SecretStr, StringConstraints, model_validator

from depthid.config.section import Section
from depthid.domain.timing import Timing

Origin = Annotated[str, StringConstraints(pattern=r"^https?://[^/\s*]+$", to_lower=True)]
Topic = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*$")]


class ApiSettings(Section):
    host: str = Field("127.0.0.1", description="Address to listen on. 0.0.0.0 opens the API to the LAN.")
    port: int = Field(8000, ge=0, le=65535, description="Port to listen on.")
    tls_certificate: Path | None = Field(None, description="PEM certificate chain. With `tls_key`, serves HTTPS.")
    tls_key: Path | None = Field(None, description="PEM private key of the certificate.")
    path_prefix: str = Field(
        "", pattern=r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*$", description="Path under a reverse proxy, such as /depthid."
    )
    allowed_origins: tuple[Origin, ...] = Field(
        (), description="Other sites whose pages may call the API with a token, such as https://wall.example."
    )
    metrics_token: SecretStr | None = Field(None, description="A token that may read /metrics and nothing else.")
    max_upload_mb: int = Field(512, ge=1, description="Largest recording that may be uploaded.")
    max_websockets: int = Field(100, ge=1, description="Event streams that may be open at once.")
    max_failed_sign_ins: int = Field(10, ge=1, description="Wrong tokens a minute from one address before it waits.")
    session_hours: float = Field(12, gt=0, le=8760, description="How long a browser stays signed in.")
    heartbeat_s: float = Field(10, gt=0, description="Silence on an event stream after which a heartbeat is sent.")

    @model_validator(mode="after")
    def _tls_is_whole(self) -> Self:
        if (self.tls_certificate is None) != (self.tls_key is None):
            raise ValueError("tls_certificate and tls_key go together")
        return self


class PresenceSettings(Section):
    sensor_timeout_s: float = Field(
        Timing.sensor_timeout_s, gt=0, description="Silence after which a sensor counts as down."
    )
    leave_after_s: float = Field(
        Timing.leave_after_s,
        ge=0,
        description="Time out of every sensor's sight before someone has left. Lower: more repeat arrivals.",
    )
    settle_s: float = Field(
        Timing.settle_s,
        ge=0,
        description="Time for which `unknown` or a changed name must hold. Lower: more false stranger alerts.",
    )
    zone_dwell_s: float = Field(
        Timing.zone_dwell_s, ge=0, description="Time inside or outside a zone before the crossing counts."
    )


class HistorySettings(Section):
    retention_days: float = Field(30, gt=0, le=36500, description="Age at which events are erased.")
    audit_retention_days: float = Field(365, gt=0, le=36500, description="Age at which audit entries are erased.")


class BackupSettings(Section):
    every_hours: float = Field(24, ge=0, le=8760, description="Time between scheduled backups. 0 makes none.")
    keep: int = Field(7, ge=1, le=1000, description="How many of them are kept.")
    folder: Path | None = Field(None, description="Best on another disk. Unset, `backups` in the data folder.")


class MqttSettings(Section):
    host: str | None = Field(None, description="The broker. Unset, nothing is published.")
    port: int = Field(1883, ge=1, le=65535, description="The broker's port; usually 8883 with TLS.")
    username: str | None = Field(None, description="User name at the broker.")
    password: SecretStr | None = Field(None, description="Password at the broker.")
    tls: bool = Field(False, description="Connect with TLS and check the broker's certificate.")
    ca_certificate: Path | None = Field(None, description="PEM file of the authority to trust instead of the system's.")
    topic_prefix: Topic = Field("depthid", description="Start of every topic. Each installation needs its own.")
    discovery: bool = Field(True, description="Announce people, zones and sensors to Home Assistant.")
    discovery_prefix: Topic = Field("homeassistant", description="Home Assistant's discovery prefix.")
    commands: bool = Field(True, description="Obey Home Assistant's switches, and so whoever may write to the broker.")
