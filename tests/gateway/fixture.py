"""A server on the SDK with what the MCP conformance suite's scenarios name. Usage: fixture.py [http]

Over HTTP it serves /mcp and /sse on loopback and prints its URL. With FIXTURE_TOKEN set, it wants that bearer token.
"""

import os
import socket
import sys
import warnings

import anyio
import mcp_types as types
import uvicorn
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.subscriptions import PromptsListChanged, ToolsListChanged
from starlette.responses import Response

IMAGE = {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"}
STRING = {"type": "string"}
bus = InMemorySubscriptionBus()


def text(value):
    return {"type": "text", "text": str(value)}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Embedded."}}


def form(**properties):
    schema = {"type": "object", "properties": properties}
    return {"method": "elicitation/create", "params": {"message": "Fill this in.", "requestedSchema": schema}}


def titled(*values):
    return [{"const": value, "title": value.title()} for value in values]


SAMPLE = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": text("Say something.")}], "maxTokens": 100},
}
ROOTS = {"method": "roots/list", "params": {}}
OPTIONS = {"type": "string", "enum": ["option1", "option2", "option3"]}
FIXED = {
    "test_simple_text": [text("Simple.")],
    "test_image_content": [IMAGE],
    "test_audio_content": [{"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}],
    "test_embedded_resource": [embedded("test://embedded-resource")],
    "test_multiple_content_types": [text("Mixed."), IMAGE, embedded("test://mixed-content-resource")],
}
REQUESTS = {
    "test_sampling": SAMPLE,
    "test_elicitation": form(username=STRING, email=STRING),
    "test_elicitation_sep1034_defaults": form(
        name={"type": "string", "default": "John Doe"},
        age={"type": "integer", "default": 30},
        score={"type": "number", "default": 95.5},
        status={"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        verified={"type": "boolean", "default": True},
    ),
    "test_elicitation_sep1330_enums": form(
        untitledSingle=OPTIONS,
        titledSingle={"type": "string", "oneOf": titled("value1", "value2")},
        legacyEnum={"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        untitledMulti={"type": "array", "items": OPTIONS},
        titledMulti={"type": "array", "items": {"anyOf": titled("value1", "value2")}},
    ),
}
ROUNDS = {
    "test_streaming_elicitation": [{"user_name": form(name=STRING)}],
    "test_input_required_result_elicitation": [{"user_name": form(name=STRING)}],
    "test_input_required_result_sampling": [{"capital_question": SAMPLE}],
    "test_input_required_result_list_roots": [{"client_roots": ROOTS}],
    "test_input_required_result_request_state": [{"confirm": form(ok={"type": "boolean"})}],
    "test_input_required_result_tampered_state": [{"confirm": form(ok={"type": "boolean"})}],
    "test_input_required_result_multiple_inputs": [
        {"user_name": form(name=STRING), "greeting": SAMPLE, "client_roots": ROOTS}
    ],
    "test_input_required_result_multi_round": [{"step1": form(name=STRING)}, {"step2": form(color=STRING)}],
    "test_input_required_result_capabilities": [{"sampling": SAMPLE}],
}
SCHEMAS = {
    "test_custom_header": {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}},
    "json_schema_2020_12_tool": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"address": {"$anchor": "addressDef", "type": "object", "properties": {"street": STRING}}},
        "properties": {"address": {"$ref": "#/$defs/address"}, "phone": STRING, "email": STRING},
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"required": ["address"]},
        "then": {"required": ["phone"]},
        "else": {"required": ["email"]},
        "additionalProperties": False,
    },
}
OTHERS = ["test_error_handling", "test_tool_with_logging", "test_logging_tool", "test_tool_with_progress", "sized"]
OTHERS += ["test_missing_capability", "test_trigger_tool_change", "test_trigger_prompt_change", "greet", "slow_compute"]
OTHERS += ["confirm_delete", "fail", "exit"]
PROMPTS = {
    "test_simple_prompt": lambda given: [text("Simple.")],
    "test_prompt_with_arguments": lambda given: [text(given)],
    "test_prompt_with_embedded_resource": lambda given: [embedded(given["resourceUri"]), text("Read it.")],
    "test_prompt_with_image": lambda given: [IMAGE, text("Look.")],
    "test_input_required_result_prompt": lambda given: [text("With context.")],
}
RESOURCES = {"test://static-text": {"text": "Static."}, "test://static-binary": {"blob": IMAGE["data"]}}


def question(rounds, params):
    if params.request_state not in (None, *map(str, range(len(rounds)))):
        raise MCPError(types.INVALID_PARAMS, "Not a state of ours.")
    at = int(params.request_state or 0)
    at += rounds[at].keys() <= (params.input_responses or {}).keys()
    if at < len(rounds):
        return {"resultType": "input_required", "inputRequests": rounds[at], "requestState": str(at)}
    return None


async def call_tool(ctx, params):
    name, session, content = params.name, ctx.session, FIXED.get(params.name, [text("state-ok")])
    if name in ROUNDS and (asked := question(ROUNDS[name], params)):
        return asked
    if name in REQUESTS:
        sampling = name == "test_sampling"
        request = (types.CreateMessageRequest if sampling else types.ElicitRequest).model_validate(REQUESTS[name])
        related = ServerMessageMetadata(related_request_id=ctx.request_id)
        result = types.CreateMessageResult if sampling else types.ElicitResult
        content = [text(await session.send_request(request, result, metadata=related))]
    if name == "test_missing_capability" and not session.client_capabilities.sampling:
        data = {"requiredCapabilities": {"sampling": {}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, "Sampling is needed.", data)
    for step in (0, 50, 100):
        if "logging" in name:
            await session.send_log_message("info", f"Step {step}", related_request_id=ctx.request_id)
        if "progress" in name:
            await session.report_progress(step, 100)
    if "trigger" in name:
        await bus.publish(ToolsListChanged() if "tool" in name else PromptsListChanged())
    if name == "fail":
        raise MCPError(-32000, "Out of stock.")
    if name == "exit":
        os._exit(3)
    if name == "sized":
        content = [text("x" * params.arguments["size"])]
    return types.CallToolResult.model_validate({"content": content, "isError": name == "test_error_handling"})


async def get_prompt(ctx, params):
    if "input_required" in params.name and (asked := question([{"user_context": form(context=STRING)}], params)):
        return asked
    messages = [{"role": "user", "content": each} for each in PROMPTS[params.name](params.arguments)]
    return types.GetPromptResult.model_validate({"messages": messages})


async def read_resource(ctx, params):
    found = {"text": f"Data for {params.uri}"} if "template/" in params.uri else RESOURCES.get(params.uri)
    if found is None:
        raise MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": params.uri})
    return types.ReadResourceResult.model_validate({"contents": [{"uri": params.uri, "mimeType": "a/b", **found}]})


def always(model, **result):
    async def handler(ctx, params):
        return model.model_validate(result)

    return handler


def build():
    def named(names, key="name"):
        return [{"name": name, key: name, "description": name} for name in names]

    tools = named([*FIXED, *REQUESTS, *ROUNDS, *SCHEMAS, *OTHERS])
    tools = [{**each, "inputSchema": {"type": "object", **SCHEMAS.get(each["name"], {})}} for each in tools]
    templates = named(["test://template/{id}/data"], "uriTemplate")
    return Server(
        "fixture",
        version="1",
        on_list_tools=always(types.ListToolsResult, tools=tools),
        on_list_prompts=always(types.ListPromptsResult, prompts=named(PROMPTS)),
        on_list_resources=always(types.ListResourcesResult, resources=named(RESOURCES, "uri")),
        on_list_resource_templates=always(types.ListResourceTemplatesResult, resourceTemplates=templates),
        on_completion=always(types.CompleteResult, completion={"values": ["paris"]}),
        on_set_logging_level=always(types.EmptyResult),
        on_subscribe_resource=always(types.EmptyResult),
        on_unsubscribe_resource=always(types.EmptyResult),
        on_subscriptions_listen=ListenHandler(bus),
        on_call_tool=call_tool,
        on_get_prompt=get_prompt,
        on_read_resource=read_resource,
    )


async def main(transport="stdio"):
    server = build()
    options = server.create_initialization_options(NotificationOptions(True, True, True))
    if transport == "stdio":
        async with stdio_server() as streams:
            await server.run(*streams, options)
        return
    streamable, sse = server.streamable_http_app(), SseServerTransport("/messages")

    async def app(scope, receive, send):
        token = os.environ.get("FIXTURE_TOKEN")
        if token and scope["type"] == "http" and (b"authorization", f"Bearer {token}".encode()) not in scope["headers"]:
            await Response(status_code=401)(scope, receive, send)
        elif scope.get("path") == "/sse":
            async with sse.connect_sse(scope, receive, send) as streams:
                await server.run(*streams, options)
        else:
            await (sse.handle_post_message if scope.get("path") == "/messages" else streamable)(scope, receive, send)

    with socket.create_server(("127.0.0.1", int(os.environ.get("FIXTURE_PORT", 0)))) as listener:
        print(f"serving http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        await uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0)).serve([listener])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    anyio.run(main, *sys.argv[1:])
