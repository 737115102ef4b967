"""What the parts of a policy file have in common."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(listed, json_schema_input_type=list[str] | str)]
"""A list of strings, or one string for a list of one."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def nearest(name: str, valid: Iterable[str]) -> str:
    """A sentence, with a space before it, that leads from a misspelt name to a valid one."""
    by_lower = {each.lower(): each for each in valid}
    if close := get_close_matches(name.lower(), by_lower, n=1, cutoff=0.55):
        return f" Did you mean {by_lower[close[0]]!r}?"
    return f" Choose from: {', '.join(sorted(by_lower.values()))}."
