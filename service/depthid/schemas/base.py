"""What all schemas share."""

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict


def utc(time_s: float) -> datetime:
    return datetime.fromtimestamp(round(time_s, 3), UTC)


class ResponseModel(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)
