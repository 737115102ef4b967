"""The one process behind a Claude Code process: it answers the hooks on stdio and serves each relay on loopback.

Hooks are answered on stdio alone, which only Claude Code holds, by a tool that is never listed.
"""

import hmac
import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteStream

from harness import diagnostics, settings
from harness.claude import files, wiring
from harness.claude.hooks import UNHOOKED, Hooks
from harness.claude.relay import LOOPBACK, SESSION_VARIABLE, address_file, host
from harness.errors import ConfigError, HarnessError
from harness.gateway import Gateway, Host, Request, load_servers, serve_connection, stdio_stream, until_signalled
from harness.governor import Governor, Ticket
from harness.policy import Call
from harness.values import Json

_CALL_ID = "claudecode/toolUseId"
_GREETING_LIMIT = 4096
_GONE = (anyio.BrokenResourceError, anyio.IncompleteRead, anyio.DelimiterNotFound)


async def serve() -> None:
    start = Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    server, address = Server(Hooks(start, host().cmdline())), address_file()
    listener = await anyio.create_tcp_listener(local_host=LOOPBACK)
    port = listener.extra(SocketAttribute.local_port)
    files.write(address, files.dump({"port": port, "token": server.token}), 0o600)
    async with listener, anyio.create_task_group() as group:
        group.start_soon(listener.serve, server.serve_relay)
        async with until_signalled():
            try:
                own = Host(governor=server.governor, tools={wiring.HOOK_TOOL: server.hook})
                await serve_connection(stdio_stream(), Gateway({}), own)
            finally:  # Claude Code kills its servers half a second after the first signal, so the seal comes first.
                server.close()
                address.unlink(missing_ok=True)
                group.cancel_scope.cancel()


class Server:
    def __init__(self, hooks: Hooks) -> None:
        self.hooks = hooks
        self.token = secrets.token_hex(32)

    async def hook(self, request: Request) -> Json:
        try:
            if _CALL_ID in request.meta:
                raise HarnessError("This tool is for Claude Code's hooks, and can't be called by the model.")
            answer = await self.hooks.answer(request.params.get("arguments") or {})
            # Claude Code parses even "{}", and keeps it in the conversation and the transcript.
            text, failed = json.dumps(answer) if answer else "", False
        except HarnessError as error:
            text, failed = str(error), True
        return {"content": [{"type": "text", "text": text}], "isError": failed}

    def governor(self, request: Request) -> Governor:
        if conversation := self.hooks.owner(request.meta.get(_CALL_ID)):
            return conversation.governor
        if request.method == "tools/call":
            raise HarnessError(UNHOOKED)
        return self.hooks.lobby.governor

    async def admit(self, request: Request, governor: Governor, call: Call) -> Ticket | None:
        return self.hooks.claim(governor, call, request.meta.get(_CALL_ID))

    async def serve_relay(self, socket: SocketStream) -> None:
        async with BufferedByteStream(socket) as stream:
            with suppress(*_GONE, ValueError, LookupError, TypeError):
                greeting = json.loads(await stream.receive_until(b"\n", _GREETING_LIMIT))
                if hmac.compare_digest(greeting["token"], self.token):
                    await self._serve_upstream(stream, str(greeting["name"]))

    def close(self) -> None:
        """Seal every run. One that was resumed with the hooks off is opened first, to record what they missed."""
        id = os.environ.get(SESSION_VARIABLE, "")
        with suppress(HarnessError):
            if id and not self.hooks.heard and (settings.audit_root() / settings.trace_id(id)).exists():
                for transcript in files.user_folder().glob(f"projects/*/{id}.jsonl"):
                    self.hooks.conversation(id, transcript)
        self.hooks.close()

    async def _serve_upstream(self, stream: BufferedByteStream, name: str) -> None:
        try:
            gateway = Gateway(load_servers({name: self._entry(name)}, unset="keep"), own_names=True)
        except HarnessError as error:
            await stream.send(" ".join(str(error).split()).encode() + b"\n")
            return
        await stream.send(b"\n")
        self.hooks.gateways[name] = gateway
        try:
            await serve_connection(stream, gateway, Host(governor=self.governor, admit=self.admit))
        except Exception as error:  # One server's fault mustn't take the hooks down with it.
            diagnostics.warn("server connection failed", server=name, cause=type(error).__name__)
        finally:
            if self.hooks.gateways.get(name) is gateway:
                del self.hooks.gateways[name]

    def _entry(self, name: str) -> Json:
        """The server as it was before `init`. It comes from the file, so that no relay can choose what is run."""
        path = self.hooks.project / wiring.SERVERS_FILE
        entries = files.load(path, files.Servers).get("mcpServers", {})
        if [key for key, entry in entries.items() if wiring.relay_name(entry) == name] != [name]:
            raise ConfigError(f"The entry {name} of {path} was renamed, copied or removed. Run `harness init` again.")
        entry = wiring.original(entries[name])
        return entry | {"inheritEnv": True} if "command" in entry else entry
