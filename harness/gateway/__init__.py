"""The outward MCP server and its upstream connections."""

from harness.gateway.config import ServerSpec, ServersSource, load_servers
from harness.gateway.gateway import Gateway, Listed
from harness.gateway.upstream import Upstream, UpstreamError

__all__ = ["Gateway", "Listed", "ServerSpec", "ServersSource", "Upstream", "UpstreamError", "load_servers"]
