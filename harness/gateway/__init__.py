"""The outward MCP server and its upstream connections."""

from harness.gateway.client import Request
from harness.gateway.config import ServerSpec, ServersSource, load_servers
from harness.gateway.connection import UpstreamError
from harness.gateway.front import Host
from harness.gateway.gateway import Gateway, Listed
from harness.gateway.pipes import stdio_stream
from harness.gateway.stream import serve_connection, until_signalled

__all__ = [
    "Gateway",
    "Host",
    "Listed",
    "Request",
    "ServerSpec",
    "ServersSource",
    "UpstreamError",
    "load_servers",
    "serve_connection",
    "stdio_stream",
    "until_signalled",
]
