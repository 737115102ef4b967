"""This process's standard input and output, and the processes of local servers."""

import os
import re
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import anyio.to_thread
import psutil
from anyio.streams.stapled import StapledByteStream
from mcp.client.stdio import get_default_environment
from mcp.os.posix.utilities import terminate_posix_process_tree
from mcp.os.win32.utilities import terminate_windows_process_tree

from harness.gateway import sdk
from harness.gateway.config import WITHHELD, ServerSpec
from harness.gateway.lines import ByteStream

# Hosts kill a server two seconds after asking it to stop, so ours must be gone sooner.
_EXIT_SECONDS = 1.0
_TERMINATE_SECONDS = 0.5
_WRAPPER = re.compile(r"(?i)((ba|da|z)?sh|cmd|env|timeout|uvx?|pipx|poetry|npx|npm|pnpm|yarn|bunx)\b")
_HARMLESS = re.compile(
    r"(?i)LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+_(HOME|DIR)|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS"
)


class Pipes:
    """Two file descriptors as a byte stream, used on the event loop where the system allows."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._polled = {fd: _pollable(fd) for fd in (incoming, outgoing)}
        self._unsent = memoryview(b"")
        for fd, polled in self._polled.items():
            if polled:
                os.set_blocking(fd, False)

    async def receive(self, max_bytes: int = 65536) -> bytes:
        data = None
        if not self._polled[self._incoming]:
            data = await anyio.to_thread.run_sync(os.read, self._incoming, max_bytes, abandon_on_cancel=True)
        while data is None:
            await anyio.wait_readable(self._incoming)
            with suppress(BlockingIOError):
                data = os.read(self._incoming, max_bytes)
        if not data:
            raise anyio.EndOfStream
        return data

    async def send(self, item: bytes) -> None:
        # What a cancelled send left goes first, so that no line is ever torn.
        self._unsent = memoryview(bytes(self._unsent) + item if self._unsent else item)
        while self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._outgoing, self._unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._outgoing)


def _pollable(fd: int) -> bool:
    mode = os.fstat(fd).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def stdio_stream() -> ByteStream:
    """Take over standard input and output. Whatever else this process prints then goes to standard error."""
    pipes = Pipes(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    return pipes


def environment(spec: ServerSpec) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if spec.inherit_env or _HARMLESS.fullmatch(name)}
    whole = get_default_environment() | inherited | spec.env
    return {name: value for name, value in whole.items() if name.upper() not in WITHHELD}


class Child:
    """A local server's process."""

    def __init__(self, process: Any) -> None:
        self.process = process
        self.stream: ByteStream = StapledByteStream(process.stdin, process.stdout)

    def server(self) -> psutil.Process | None:
        """The server itself, behind any wrappers such as a shell or `npx`."""
        try:
            found = psutil.Process(self.process.pid)
            while _WRAPPER.match(found.name()) and len(children := found.children()) == 1:
                found = children[0]
        except psutil.Error:
            return None
        return found

    async def stop(self) -> None:
        """Close its input, then end it and all that it started, also those that left its process group."""
        family = []
        if self.process.returncode is None:
            with suppress(psutil.Error):
                family = psutil.Process(self.process.pid).children(recursive=True)
        with anyio.move_on_after(_EXIT_SECONDS), suppress(OSError, anyio.BrokenResourceError):
            await self.process.stdin.aclose()
            await self.process.wait()
        if sys.platform == "win32":
            await terminate_windows_process_tree(self.process)
        else:
            await terminate_posix_process_tree(self.process, _TERMINATE_SECONDS)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        with anyio.move_on_after(_TERMINATE_SECONDS):
            await self.process.__aexit__(None, None, None)


@asynccontextmanager
async def child(spec: ServerSpec) -> AsyncIterator[Child]:
    command = await sdk.executable(spec.command)
    with anyio.CancelScope(shield=True):
        running = Child(await sdk.spawn(command, spec.args, environment(spec), sys.__stderr__ or sys.stderr, spec.cwd))
    try:
        yield running
    finally:
        with anyio.CancelScope(shield=True):
            await running.stop()
