"""What every section of the config has in common."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    Tag,
    model_validator,
)

Share = Annotated[float, Field(ge=0, le=1)]
ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
# Values are text, as typed: `007` and `no` are not turned into 7 and false.
Texts = Annotated[list[str], ONE_OR_MORE]


def first_if(*shapes: type) -> GetPydanticSchema:
    """For a union of two types: a value of one of these `shapes` must fit the first, and any other the second.

    A mistake then gets one message, and not one for each type. Messages leave out the tags, as they are in brackets.
    """

    def schema(union: Any, build: Any) -> Any:
        first, second = get_args(union)
        tagged = Annotated[first, Tag("[first]")] | Annotated[second, Tag("[second]")]  # type: ignore[valid-type]
        choice = Discriminator(lambda given: "[first]" if isinstance(given, shapes) else "[second]")
        return build(Annotated[tagged, choice])

    return GetPydanticSchema(schema)


def suggestion(word: str, valid: Iterable[str]) -> str:
    """A sentence with the nearest valid word, or with all of them if none is near."""
    valid = list(valid)
    nearest = get_close_matches(str(word).lower(), valid, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of: {', '.join(valid)}."


class Section(BaseModel):
    # Each job imports every section and uses one or two, so a validator is built when it is first needed.
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (unknown := [key for key in given if key not in valid]):
            raise ValueError(" ".join(f'Unknown key "{key}". {suggestion(key, valid)}' for key in unknown))
        return given
