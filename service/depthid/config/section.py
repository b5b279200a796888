"""What all parts of the configuration have in common."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Section(BaseModel):
    # A Kinect's serial is all digits, so people leave out the quotes.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _split_lists(cls, value: Any, info: ValidationInfo) -> Any:
        """Environment variables and flags write a list with commas."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, str) and any(get_origin(form) is tuple for form in (annotation, *get_args(annotation))):
            return [item.strip() for item in value.split(",") if item.strip()]
        return value
