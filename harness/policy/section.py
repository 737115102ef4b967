"""What the parts of a policy file have in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list of strings, or one string for a list of one."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
