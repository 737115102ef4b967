"""Fails when the MCP SDK moves a private name that we use."""

import inspect

from mcp.server.session import ServerSession
from mcp.shared.dispatcher import CallOptions

from harness.gateway import sdk


def test_the_private_names_are_as_we_use_them():
    assert list(inspect.signature(sdk.spawn).parameters)[:5] == ["command", "args", "env", "errlog", "cwd"]
    assert inspect.iscoroutinefunction(sdk.executable)
    assert sdk.ErrorMetadata(error_type=ValueError).cause is None
    assert sdk.untraced().keys() <= CallOptions.__optional_keys__
    assert {"_request_outbound", "_connection"} <= set(ServerSession.__init__.__code__.co_names)
