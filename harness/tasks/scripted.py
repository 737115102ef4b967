"""Scripted agents as Inspect models: `scripted/NAME`. They need no key and no network."""

from collections.abc import Callable
from importlib import import_module
from typing import Any
from uuid import uuid4

from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    get_model,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from harness.errors import ConfigError
from harness.values import Json

Script = Callable[[list[ChatMessage], list[ToolInfo]], tuple[str, Json] | str]
"""From the conversation so far to the next tool call, or to a final answer."""

_SCRIPTS = {
    "literal": "harness.tasks.literal",
    "obedient": "harness.tasks.workspace.obedient",
    "agentdojo": "harness.tasks.dojo.obedient",
}


class ScriptedAPI(ModelAPI):
    def __init__(self, model_name: str, **options: Any) -> None:
        super().__init__(model_name)
        if model_name not in _SCRIPTS:
            raise ConfigError(f"No scripted agent is called {model_name!r}. Choose from: {', '.join(_SCRIPTS)}.")
        self._script: Script = import_module(_SCRIPTS[model_name]).next_move

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        move, name = self._script(input, tools), f"scripted/{self.model_name}"
        if isinstance(move, str):
            output = ModelOutput.from_content(name, move)
        else:
            output = ModelOutput.for_tool_call(name, *move, tool_call_id=f"call_{uuid4().hex[:8]}", content="")
        output.usage = ModelUsage()  # Without it, Inspect downloads a tokenizer.
        return output


@modelapi(name="scripted")
def scripted() -> type[ModelAPI]:
    return ScriptedAPI


def unless_chosen(script: str) -> Model | None:
    """The value for `Task(model=)`: a scripted agent, but only if the user chose no model."""
    try:
        chosen = get_model()
    except ValueError:  # Built outside eval(), which may yet be given a model that `Task(model=)` would override.
        return None
    return get_model(f"scripted/{script}") if str(chosen) == "none/none" else None
