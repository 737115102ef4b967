"""`harness serve`: the trace, the pins and each client's run."""

from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from harness import diagnostics, settings
from harness.errors import StoreError
from harness.evidence.store import Chain
from harness.gateway.config import load_servers
from harness.gateway.front import Host
from harness.gateway.gateway import Gateway
from harness.gateway.pipes import stdio_stream
from harness.gateway.stream import serve_connection, until_signalled
from harness.governor import Governor, Pins
from harness.policy.load import PolicySource, load_policy


class Service(ExitStack):
    """Leaving it seals every run, and then closes the trace."""

    def __init__(self, config: Path, policy: PolicySource) -> None:
        super().__init__()
        self.servers = load_servers(config)
        self._policy = load_policy(policy)
        self._policy.guard(config.expanduser().absolute())
        self._pins = Pins(self._policy, config.expanduser().absolute())
        self.chain = Chain(settings.trace_id())
        self.callback(self.chain.close)

    def open_run(self, **facts: str) -> Governor:
        governor = Governor(self._policy, self.chain, uuid4().hex, "gateway", pins=self._pins, facts=facts)
        self.callback(_seal, governor)
        return governor


def _seal(governor: Governor) -> None:
    try:
        governor.seal()
    except StoreError as error:  # The servers must still be stopped, and the other runs sealed.
        diagnostics.warn("run left unsealed", trace_id=governor.run.chain.trace_id, why=str(error))


async def serve_stdio(config: Path, policy: PolicySource) -> None:
    async with until_signalled():
        with Service(config, policy) as service:
            governor = service.open_run()
            host = Host(lambda request: governor)
            await serve_connection(stdio_stream(), Gateway(service.servers), host, service.close)
