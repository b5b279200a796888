"""What all parts of the configuration have in common."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator


def is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


class Section(BaseModel):
    # A Kinect's serial is all digits, so people leave out the quotes.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        """An empty value counts as unset. As a host, it would otherwise mean every address."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if not (is_blank(value) and key in cls.model_fields)}

    @field_validator("*", mode="before")
    @classmethod
    def _lower_choices(cls, value: Any, info: ValidationInfo) -> Any:
        is_choice = get_origin(cls.model_fields[str(info.field_name)].annotation) is Literal
        return value.lower() if is_choice and isinstance(value, str) else value

    @field_validator("*", mode="before")
    @classmethod
    def _split_lists(cls, value: Any, info: ValidationInfo) -> Any:
        """Environment variables and flags write a list with commas."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, str) and any(get_origin(form) is tuple for form in (annotation, *get_args(annotation))):
            return [item.strip() for item in value.split(",") if item.strip()]
        return value
