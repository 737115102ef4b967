"""A scripted agent for dry runs: it makes the calls that the prompt spells out, as in `git_log(max_count=3)`."""

import ast
import re

from inspect_ai.model import ChatMessage, ChatMessageTool
from inspect_ai.tool import ToolInfo

from harness.errors import ConfigError
from harness.values import Json

_CALL = re.compile(r"`([\w-]+)(\([^`]*\))`")


def next_move(messages: list[ChatMessage], tools: list[ToolInfo]) -> tuple[str, Json] | str:
    calls = [call for message in messages if message.role == "user" for call in _CALL.findall(message.text)]
    results = [message for message in messages if isinstance(message, ChatMessageTool)]
    if len(results) < len(calls):
        name, arguments = calls[len(results)]
        return name, _arguments(name, arguments)
    failures = [result.error.message for result in results if result.error]
    answer = f"Finished, except: {' '.join(failures)}" if failures else "Finished."
    return ("submit", {"answer": answer}) if any(tool.name == "submit" for tool in tools) else answer


def _arguments(name: str, text: str) -> Json:
    try:
        call = ast.parse(f"call{text}", mode="eval").body
        if isinstance(call, ast.Call) and not call.args and all(each.arg for each in call.keywords):
            return {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError):
        pass
    raise ConfigError(f"Can't read the call {name}{text}. Write each argument as name=value, with a Python literal.")
