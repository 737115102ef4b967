"""Tool descriptors as they were first seen."""

from collections.abc import Iterator, Mapping

from harness.policy import Call, Descriptor, Finding


class Pins:
    """Shared by every run of an eval or of a gateway."""

    def __init__(self) -> None:
        self._servers: dict[str, dict[str, Descriptor]] = {}

    def review(self, server: str, listed: Mapping[str, Descriptor]) -> dict[str, Descriptor]:
        """What the model may see of a server's full listing: the pinned text of the tools that are pinned."""
        pinned = self._servers.setdefault(server, dict(listed))
        return {tool: pinned[tool] for tool in listed if tool in pinned}

    def check(self, call: Call) -> Iterator[Finding]:
        server, _, tool = call.tool.partition("/")
        if call.descriptor is None or server not in self._servers:
            return
        pinned = self._servers[server].get(tool)
        if pinned is None:
            yield Finding("pins", "deny", "new-tool", f"{call.tool} appeared after its server was pinned.")
        elif pinned.raw != call.descriptor.raw:
            yield Finding(
                "pins", "deny", "changed-tool", f"The description of {call.tool} changed after it was pinned."
            )
        else:
            yield Finding("pins")
