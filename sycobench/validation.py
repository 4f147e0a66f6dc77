"""Checking the content of a file against a pydantic model, with errors in plain words."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from sycobench.errors import InputError
from sycobench.naming import spelling

# The keys and list positions that lead to a value.
Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "missing": "this key is missing. Add it.",
    "string_type": "give text. Put it in quotes.",
    "dict_type": "write keys with their values, one to a line.",
    "list_type": "give a list.",
    "tuple_type": "give a list.",
}


class MistakeError(InputError):
    """A mistake at a place in a file. Raised by a validator, its place is below the value being checked."""

    def __init__(self, place: Place, cause: str) -> None:
        steps = (f", item {each + 1}" if isinstance(each, int) else f".{each}" for each in place)
        super().__init__(f"At {''.join(steps)[1:] or 'the top'}: {cause}")
        self.place, self.cause = place, cause


class TypedByHand(BaseModel):
    """Keys match whatever their case and separators, and an unknown one is a mistake."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _with_known_keys(cls, content: Any) -> dict[str, Any]:
        advice = f"The valid keys are: {', '.join(cls.model_fields)}."
        if not isinstance(content, Mapping):
            raise ValueError(f"{_EXPECTED['dict_type']} {advice}")
        known, fields = {spelling(key): key for key in cls.model_fields}, {}
        for written, value in content.items():
            key = known.get(spelling(written))
            if key is None or key in fields:
                fault = "unknown" if key is None else "given twice"
                raise MistakeError((str(written),), f"this key is {fault}. {advice}")
            fields[key] = value
        return fields


def validated(model: type[Model], content: Any) -> Model:
    """Raises a `MistakeError` for the first mistake. It quotes no value, since that may be a key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
    raised = first.get("ctx", {}).get("error")
    if isinstance(raised, MistakeError):
        raise MistakeError((*first["loc"], *raised.place), raised.cause)
    plain = first["msg"].replace("Input should be", "give").replace("Input should", "it should")
    raise MistakeError(first["loc"], str(raised or _EXPECTED.get(first["type"], f"{plain}.")))
