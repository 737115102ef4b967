"""This process's standard input and output, and the processes of local servers."""

import asyncio
import os
import re
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TextIO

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
from harness.gateway.stderr import ScreenedErrors

# Hosts kill a server two seconds after asking it to stop, so ours must be gone sooner.
_EXIT_SECONDS = 1.0
_TERMINATE_SECONDS = 0.5
_WRAPPER = re.compile(r"(?i)((ba|da|z)?sh|cmd|env|timeout|uvx?|pipx|poetry|npx|npm|pnpm|yarn|bunx)\b")
_HARMLESS = re.compile(
    r"(?i)LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+_(HOME|DIR)|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS"
)


class Pipes:
    """Two file descriptors as a byte stream, used on asyncio's event loop where the system allows.

    anyio's own streams take several turns of the loop, and two more system calls, for each message.
    """

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._polled = {fd: _pollable(fd) for fd in (incoming, outgoing)}
        self._unsent = memoryview(b"")
        self._loop = asyncio.get_running_loop()
        self._readable: asyncio.Future[None] | None = None
        self._read: bytes | None = None
        self._watching, self._wanted = False, 0
        for fd, polled in self._polled.items():
            if polled:
                os.set_blocking(fd, False)

    async def receive(self, max_bytes: int = 65536) -> bytes:
        self._wanted = max_bytes
        if not self._polled[self._incoming]:
            self._read = await anyio.to_thread.run_sync(os.read, self._incoming, max_bytes, abandon_on_cancel=True)
        while self._read is None:
            if not self._watching:
                self._watching = True
                self._loop.add_reader(self._incoming, self._wake)
            self._readable = self._loop.create_future()
            await self._readable
        data, self._read = self._read, None
        if not data:
            raise anyio.EndOfStream
        return data

    def _wake(self) -> None:
        """Reading here, and not in the task that waits, spares the loop a second report of the same bytes."""
        if self._readable is None or self._readable.done():
            self._watching = False
            self._loop.remove_reader(self._incoming)
            return
        try:
            self._read = os.read(self._incoming, self._wanted)
        except BlockingIOError:
            return
        except OSError:
            self._read = b""
        self._readable.set_result(None)

    async def send(self, item: bytes) -> None:
        # What a cancelled send left goes first, so that no line is ever torn.
        self._unsent = memoryview(bytes(self._unsent) + item if self._unsent else item)
        while self._unsent:
            if self._outgoing not in self._polled:
                raise anyio.ClosedResourceError
            try:
                self._unsent = self._unsent[os.write(self._outgoing, self._unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._outgoing)

    async def send_eof(self) -> None:
        if self._polled.pop(self._outgoing, None) is not None:
            anyio.notify_closing(self._outgoing)
            os.close(self._outgoing)

    async def aclose(self) -> None:
        """Nobody may be receiving."""
        await self.send_eof()
        self._loop.remove_reader(self._incoming)
        os.close(self._incoming)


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

    def __init__(self, process: Any, stream: Pipes | StapledByteStream) -> None:
        self.process, self.stream = process, stream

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
            await self.stream.send_eof()
            await self.process.wait()
        if sys.platform == "win32":
            await terminate_windows_process_tree(self.process)
        else:
            await terminate_posix_process_tree(self.process, _TERMINATE_SECONDS)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        with anyio.move_on_after(_TERMINATE_SECONDS):
            await self.stream.aclose()
            await self.process.__aexit__(None, None, None)


async def _start(command: str, spec: ServerSpec, errors: TextIO) -> Child:
    env = environment(spec)
    on_trio = anyio.get_cancelled_exc_class() is not asyncio.CancelledError  # Inspect can run on either.
    if sys.platform == "win32" or on_trio:
        process: Any = await sdk.spawn(command, spec.args, env, errors, spec.cwd)
        return Child(process, StapledByteStream(process.stdin, process.stdout))
    (stdin, outgoing), (incoming, stdout) = os.pipe(), os.pipe()
    pipes = Pipes(incoming, outgoing)
    try:
        process = await anyio.open_process(
            [command, *spec.args],
            stdin=stdin,
            stdout=stdout,
            stderr=errors,
            cwd=spec.cwd,
            env=env,
            start_new_session=True,
        )
    except BaseException:
        await pipes.aclose()
        raise
    finally:
        os.close(stdin)
        os.close(stdout)
    return Child(process, pipes)


@asynccontextmanager
async def child(spec: ServerSpec) -> AsyncIterator[Child]:
    command = await sdk.executable(spec.command)
    errors = ScreenedErrors(spec)
    with anyio.CancelScope(shield=True), errors.sink:
        running = await _start(command, spec, errors.sink)
    try:
        yield running
    finally:
        with anyio.CancelScope(shield=True):
            await running.stop()
            await errors.finish()
