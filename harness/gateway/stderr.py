"""A local server's standard error, on its way to ours. Servers log their arguments, results and settings."""

import os
import threading
from contextlib import suppress

import anyio.to_thread

from harness.gateway.config import ServerSpec
from harness.policy.secrets import Redactor

_CHUNK = 2**16
_LONGEST_LINE = 2**20
_LAST_WORDS_SECONDS = 0.2


class ScreenedErrors:
    def __init__(self, spec: ServerSpec) -> None:
        self._redactor = Redactor()
        self._redactor.learn(spec.credentials())
        self._source, sink = os.pipe()
        self.sink = open(sink, "w", encoding="utf-8")  # noqa: SIM115
        """For the server. Whoever starts it closes this copy."""
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._thread.start()

    async def finish(self) -> None:
        await anyio.to_thread.run_sync(self._thread.join, _LAST_WORDS_SECONDS)

    def _copy(self) -> None:
        held = b""
        while chunk := os.read(self._source, _CHUNK):
            held += chunk
            end = held.rfind(b"\n") + 1  # Half a line could be half a secret.
            if not end and len(held) > _LONGEST_LINE:
                end = len(held)
            self._write(held[:end])
            held = held[end:]
        self._write(held)
        os.close(self._source)

    def _write(self, data: bytes) -> None:
        if data:
            data = self._redactor.redact(data.decode(errors="replace"))[0].encode()
        with suppress(OSError):  # With nobody listening, the server must still not be left waiting.
            while data:
                data = data[os.write(2, data) :]
