"""Tools that the model's provider runs. Their calls never reach Inspect, so they can only be refused or noted."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from inspect_ai.model import ContentToolUse, GenerateConfig, Model, ModelName, ModelOutput
from inspect_ai.tool import ToolInfo, internal_tool_type

from harness.errors import ConfigError
from harness.evals import internals
from harness.evals.sample import GovernedSample
from harness.policy import Finding
from harness.values import Json, clip

_LOCAL = {"tavily", "exa", "python"}
"""The ways of searching or running code that Inspect carries out itself."""
_OWN_WAYS = {
    "anthropic": {"anthropic"},
    "google": {"google", "gemini"},
    "grok": {"grok"},
    "mistral": {"mistral"},
    "openai": {"openai"},
}
"""The providers that are known to take up only their own way. Any other may be a proxy for any of them."""
_BODY_KEYS = ("tools", "mcp_servers", "web_search_options")
"""The parts of a request through which `extra_body` can offer tools."""
_QUOTED = 4000


def check_offered(sample: GovernedSample, model: Model, tools: Sequence[ToolInfo], config: GenerateConfig) -> None:
    """Before a request: refuse it if it offers such a tool, unless the policy names the tool."""
    names = [tool.name for tool in tools if tool.options and _provider_runs(tool, model)]
    for name in (*names, *(f"extra_body.{key}" for key in config.extra_body or () if key in _BODY_KEYS)):
        if (__name__, name) not in sample.gateways:
            _record(sample, name, "is offered to the model", {})
            sample.gateways[__name__, name] = True


def record_used(sample: GovernedSample, output: ModelOutput) -> None:
    for part in (part for choice in output.choices for part in choice.message.content_list):
        if isinstance(part, ContentToolUse):
            name = f"mcp_server_{part.context}" if part.tool_type == "mcp_call" else part.tool_type
            _record(sample, name, "was run", {"call": part.id, "arguments": clip(part.arguments, _QUOTED)})
            text = f"{part.result}{part.error or ''}"
            sample.governor.flow.taint(f"{name}, which the model's provider ran")
            sample.hearing.read("untrusted", text)


def _provider_runs(tool: ToolInfo, model: Model) -> bool:
    if (internal_tool_type(tool) or tool.name) not in ("web_search", "code_execution"):  # Providers go by the name.
        return internals.is_mcp_server_tool(tool)
    options = tool.options or {}
    ways = {way for way in options.get("providers", options) if not way.startswith("_")} - _LOCAL
    return bool(ways & _OWN_WAYS.get(ModelName(model).api, ways))


def _record(sample: GovernedSample, name: str, what: str, facts: Json) -> None:
    policy = sample.governor.policy
    facts = {**facts, "tool": name}
    if not policy.enforcing or any(fnmatchcase(name, glob) for glob in policy.file.provider_tools):
        sample.governor.record("ungoverned", f"Not governed: {name}, a tool of the provider's, {what}.", facts=facts)
        return
    why = (
        f"The model's provider runs {name}, so no policy can govern it. Use a tool that runs here, or accept it as "
        f"ungoverned by adding `provider_tools: [{name}]` to the policy."
    )
    refusal = Finding("provider_tools", "deny", "provider-tool", why)
    sample.governor.record("ungoverned", why, verdict="block", findings=[refusal], facts=facts)
    raise ConfigError(why)
