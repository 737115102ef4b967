"""Diagnostics go to standard error, whatever the host has configured: standard output may carry JSON-RPC."""

import sys
from typing import Any


def warn(event: str, **fields: Any) -> None:
    """Report something that an operator should know. Pass `trace_id`; never pass arguments, results or secrets."""
    import structlog  # A tenth of a second that a run with nothing to report shouldn't pay.

    processors: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.dev.ConsoleRenderer(colors=False, repr_native_str=True),
    ]
    structlog.wrap_logger(structlog.PrintLogger(sys.stderr), processors=processors).warning(event, **fields)
