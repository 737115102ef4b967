"""Checking a host's requests, and dressing results for its era."""

import json
import math
from typing import Any

from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    LOG_LEVEL_META_KEY,
    METHOD_NOT_FOUND,
    SERVER_INFO_META_KEY,
    methods,
)
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION
from pydantic import ValidationError

from harness.gateway.caller import INFO, QUESTIONS
from harness.gateway.client import Client
from harness.values import Json

RESERVED_META = "io.modelcontextprotocol/"
OLD_NOT_FOUND = -32002
_RETIRED_CODES = {OLD_NOT_FOUND: INVALID_PARAMS, -32042: INTERNAL_ERROR}
_APPS = "io.modelcontextprotocol/ui"
_MODERN_FIELDS = ("resultType", "ttlMs", "cacheScope")


def check(method: str, version: str, params: Json) -> None:
    try:
        methods.validate_client_request(method, version or LATEST_HANDSHAKE_VERSION, params)
    except KeyError:
        raise MCPError(METHOD_NOT_FOUND, "Method not found", method) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise MCPError(INVALID_PARAMS, f"Invalid {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if not _finite(params):
        raise MCPError(INVALID_PARAMS, "A number is NaN or too large for JSON, so servers would read it differently.")


def modern_client(method: str, params: Json) -> Client:
    route = classify_inbound_request({"method": method, "params": params})
    if isinstance(route, InboundLadderRejection):
        raise MCPError(route.code, route.message, route.data)
    check(method, route.protocol_version, params)
    level = params["_meta"].get(LOG_LEVEL_META_KEY)
    return Client(route.protocol_version, governable(route.client_capabilities), route.client_info or INFO, level)


def agreed_version(wanted: str) -> str:
    return wanted if wanted in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION


def governable(capabilities: Json) -> Json:
    """The capabilities of a client that a server may be told of. Apps use only resources and tools."""
    kept = {name: capabilities[name] for name in QUESTIONS.values() if isinstance(capabilities.get(name), dict)}
    extensions = capabilities.get("extensions")
    if isinstance(extensions, dict) and _APPS in extensions:
        kept["extensions"] = {_APPS: extensions[_APPS]}
    return kept


def dress(method: str, result: Json, modern: bool) -> Json:
    """`result` with the fields that the client's era requires, and without those that it can't hold."""
    meta = result.get("_meta")
    meta = meta if isinstance(meta, dict) else {}
    if modern:
        if method in methods.CACHEABLE_METHODS:  # What a shared cache served would be neither decided nor recorded.
            result = {"ttlMs": 0, **result, "cacheScope": "private"}
        return {
            **result,
            "resultType": result.get("resultType") or "complete",
            "_meta": {SERVER_INFO_META_KEY: INFO, **meta},
        }
    if "resultType" not in result:
        return result
    result = {key: value for key, value in result.items() if key not in _MODERN_FIELDS and key != "_meta"}
    if not isinstance(result.get("structuredContent", {}), dict):
        text = json.dumps(result.pop("structuredContent"), ensure_ascii=False)
        result["content"] = result.get("content") or [{"type": "text", "text": text}]
    meta = {key: value for key, value in meta.items() if key != SERVER_INFO_META_KEY}
    return result | ({"_meta": meta} if meta else {})


def dress_error(error: MCPError, modern: bool) -> MCPError:
    code = _RETIRED_CODES.get(error.code) if modern else None
    return MCPError(code, error.message, error.data) if code else error


def dress_tool(tool: Json, modern: bool) -> Json:
    """Only the modern era lets structured content be other than an object."""
    schema = tool.get("outputSchema")
    if modern or not isinstance(schema, dict) or schema.get("type") == "object":
        return tool
    return {key: value for key, value in tool.items() if key != "outputSchema"}


def _finite(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_finite, value.values()))
    if isinstance(value, list):
        return all(map(_finite, value))
    return not isinstance(value, float) or math.isfinite(value)
