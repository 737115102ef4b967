"""The byte pipe that stands in for one MCP server, and how it finds the gateway of its own Claude Code process.

The gateway listens on loopback and leaves its port and a token in a file that only the user can read, named after the
Claude Code process that started it. A relay sends one line with the token and its server's name, gets one line back,
empty or an error, and from then on only copies bytes.
"""

import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from harness import settings
from harness.claude.wiring import GATEWAY
from harness.errors import HarnessError

LOOPBACK = "127.0.0.1"
WAIT_SECONDS = 60.0
_CHUNK = 1 << 18
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"


def address_file() -> Path:
    return settings.home() / "claude" / "live" / f"{host().pid}.json"


def host() -> psutil.Process:
    """Claude Code. It gives its servers a variable that launchers in between, such as `uv run`, also have."""
    process = psutil.Process(os.getppid())
    with suppress(psutil.Error):
        while (
            SESSION_VARIABLE in os.environ and process.environ().get(SESSION_VARIABLE) == os.environ[SESSION_VARIABLE]
        ):
            process = psutil.Process(process.ppid())
    return process


def relay(name: str) -> None:
    with _connect(name) as gateway:
        threading.Thread(target=_send_input, args=(gateway,), daemon=True).start()
        with suppress(OSError):
            while data := gateway.recv(_CHUNK):
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()


def _connect(name: str) -> socket.socket:
    path, deadline = address_file(), time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError, ValueError):  # The gateway starts at the same moment as its relays, and takes longer.
            address = json.loads(path.read_bytes())
            gateway = socket.create_connection((LOOPBACK, address["port"]), WAIT_SECONDS)
            gateway.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            gateway.sendall(json.dumps({"token": address["token"], "name": name}).encode() + b"\n")
            with gateway.makefile("rb", buffering=0) as answers:
                answer = answers.readline()
            if answer == b"\n":
                gateway.settimeout(None)
                return gateway
            gateway.close()
            if answer:
                raise HarnessError(answer.decode().strip())
        time.sleep(0.02)
    raise HarnessError(f"The server {GATEWAY} isn't running, and {name} is behind it. Enable it with /mcp.")


def _send_input(gateway: socket.socket) -> None:
    with suppress(OSError):
        while data := os.read(sys.stdin.fileno(), _CHUNK):
            gateway.sendall(data)
        gateway.shutdown(socket.SHUT_WR)
