"""Scripted OpenAI and Anthropic APIs on loopback. Like the real ones, they refuse a malformed tool."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ChatMessageUser, get_model
from inspect_ai.tool import ToolCall, ToolCallError, ToolInfo
from jsonschema import Draft202012Validator

DIALECTS = {
    "chat": ("openai/gpt-4o", "/v1", {"responses_api": False}),
    "responses": ("openai/gpt-5", "/v1", {"responses_api": True}),
    "messages": ("anthropic/claude-sonnet-4-5", "", {}),
}


def parts(node):
    """Every object in a JSON value."""
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from parts(child)


def breaches(dialect, tools):
    """How `(name, description, schema)` tools break an API's rules."""
    names = [name for name, _, _ in tools]
    for name, _, schema in tools:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) or names.count(name) > 1:
            yield f"{name}: the name is invalid or given twice"
        for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(schema):
            yield f"{name}: not a JSON Schema of draft 2020-12: {error.message}"
        if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}:
            yield f"{name}: the top level must be a plain object"
        if any("$ref" in part for part in parts(schema)):
            yield f"{name}: a reference is left"
        if dialect != "messages" and any("array" in _types(part) and "items" not in part for part in parts(schema)):
            yield f"{name}: an array has no items"


def _types(part):
    return kinds if isinstance(kinds := part.get("type"), list) else [kinds]


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or ())


def _conversation(request):
    """The user's words, the calls and their results, which each dialect spells in its own way."""
    names = {}
    for part in parts(request.get("messages") or request["input"]):
        id = part.get("call_id") or part.get("tool_call_id") or part.get("tool_use_id") or part.get("id")
        if part.get("type") in ("function", "function_call", "tool_use"):
            call = part.get("function", part)
            names[id], arguments = call["name"], call["input"] if "input" in call else json.loads(call["arguments"])
            yield ChatMessageAssistant(content="", tool_calls=[ToolCall(id, names[id], arguments)])
        elif part.get("role") == "tool" or part.get("type") in ("function_call_output", "tool_result"):
            text = _text(part.get("content") or part.get("output"))
            failed = part.get("is_error") or text.startswith("Error: ")
            yield ChatMessageTool(
                content=text, function=names[id], error=ToolCallError("unknown", text) if failed else None
            )
        elif part.get("role") == "user" and (text := _text(part["content"])):
            yield ChatMessageUser(content=text)


def _tools(request):
    """Those that the client runs."""
    for tool in (each.get("function", each) for each in request.get("tools", ())):
        if schema := tool.get("parameters") or tool.get("input_schema"):
            yield tool["name"], tool["description"], schema


def _reply(dialect, model, move):
    """`move` is a `(tool, arguments)` call or, for Anthropic, a list of content blocks."""
    id, head = uuid4().hex, {"id": uuid4().hex, "model": model}
    usage = {"input_tokens": 1, "output_tokens": 1}
    if dialect == "messages":
        blocks = move if isinstance(move, list) else [{"type": "tool_use", "id": id, "name": move[0], "input": move[1]}]
        stop = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
        return head | {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop, "usage": usage}
    call = {"name": move[0], "arguments": json.dumps(move[1])}
    if dialect == "responses":
        output = [{"type": "function_call", "id": f"fc_{id}", "call_id": id, **call}]
        return head | {
            "object": "response",
            "status": "completed",
            "output": output,
            "usage": usage | {"total_tokens": 2},
        }
    message = {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": call}]}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return head | {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}], "usage": usage}


def _streamed(message):
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        yield "content_block_start", {"index": index, "content_block": block}
        if "input" in block:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield "message_stop", {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api.requests.append(request)
        tools = list(_tools(request))
        if problems := list(breaches(api.dialect, tools)):
            status, reply = 400, {"error": {"type": "invalid_request_error", "message": "; ".join(problems)}}
        else:
            api.schemas.update({name: schema for name, _, schema in tools})
            offered = [ToolInfo(name=name, description=description) for name, description, _ in tools]
            status, reply = 200, _reply(api.dialect, request["model"], api.script([*_conversation(request)], offered))
        kind, body = "application/json", json.dumps(reply).encode()
        if status == 200 and request.get("stream"):
            events = (
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in _streamed(reply)
            )
            kind, body = "text/event-stream", "".join(events).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    """Answers with `script(messages, tools)`. `model` is Inspect's own provider, pointed here."""

    def __init__(self, dialect, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.dialect, self.script, self.requests, self.schemas = dialect, script, [], {}
        name, path, options = DIALECTS[dialect]
        url = f"http://127.0.0.1:{self.server_port}{path}"
        self.model = get_model(name, base_url=url, api_key="dummy", memoize=False, **options)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
