"""What a hook says, and the forms of our answers. With `wiring` and `transcript`, the whole contract with the host.

An `mcp_tool` hook delivers every field as text: objects as JSON, and a field that the event lacks as "".
"""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, field_validator

from harness.values import Json, strings

NOT_A_CALL = "<tool_use_error>"
"""Starts the result of a call that Claude Code rejected before any hook: an unknown tool, or invalid arguments."""
_FROM_A_MACHINE = re.compile(r"\s*<(task-notification|channel|[a-z-]+-message)[\s>]")


class BatchItem(BaseModel):
    tool_name: str
    tool_use_id: str
    tool_input: Any = None
    tool_response: Any = None


class Event(BaseModel):
    hook_event_name: str
    session_id: str = Field(min_length=1)
    prompt_id: str = ""
    transcript_path: str = ""
    cwd: str = ""
    agent_id: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: Json | None = None
    mcp_server: Json | None = None
    tool_response: str = ""
    error: str = ""
    is_interrupt: str = ""
    tool_calls: list[BatchItem] | None = None
    last_assistant_message: str = ""
    file_path: str = ""

    @field_validator("tool_input", "mcp_server", "tool_calls", mode="before")
    @classmethod
    def _decode(cls, value: Any) -> Any:
        return json.loads(value or "null") if isinstance(value, str) else value

    @property
    def server(self) -> str | None:
        return self.mcp_server["name"] if self.mcp_server else None

    @property
    def response(self) -> Any:
        """A built-in tool returns an object. An MCP tool returns a list of blocks, or text that may look like JSON."""
        with suppress(ValueError):
            value = json.loads(self.tool_response)
            if isinstance(value, dict | list) and (not self.server or _are_blocks(value)):
                return value
        return self.tool_response

    @property
    def from_a_person(self) -> bool:
        """Background tasks, subagents and channels report by submitting a prompt too."""
        return not _FROM_A_MACHINE.match(self.prompt)


def spelt(name: str) -> str:
    """A server's or tool's name as Claude Code writes it in `mcp__server__tool`."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)


def policy_name(tool_name: str, server: str | None = None) -> str:
    """`server/tool` for an MCP tool."""
    if server and tool_name.startswith(prefix := f"mcp__{spelt(server)}__"):
        return f"{server}/{tool_name.removeprefix(prefix)}"
    if match := re.fullmatch(r"mcp__(.+?)__(.+)", tool_name):
        return f"{server or match[1]}/{match[2]}"
    return tool_name


def text_of(result: Any) -> str:
    """What a reader would take as the text of a result."""
    if isinstance(result, dict):
        if "stdout" in result:
            return "\n".join(strings([result[key] for key in ("stdout", "stderr") if result.get(key)]))
        if isinstance(result.get("file"), dict):
            return str(result["file"].get("content", ""))
        if _are_blocks(result.get("content")):
            return text_of(result["content"])
    if _are_blocks(result):
        return "\n".join(strings([block.get("text") for block in result]))
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _are_blocks(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(block, dict) and "type" in block for block in value)


def permission(decision: str, reason: str) -> Json:
    """Only ever "deny" or "ask": "allow" would skip Claude Code's own prompt, so a release says nothing."""
    specific = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": specific}


def replaced(output: Any) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}


def refusal(event_name: str, reason: str) -> Json:
    """The strongest answer that the event takes."""
    if event_name == "PreToolUse":
        return permission("deny", reason)
    if event_name in ("UserPromptSubmit", "PreCompact", "ConfigChange"):
        return {"decision": "block", "reason": reason}
    return {"continue": False, "stopReason": reason}
