"""What the model calls each tool and prompt, and what the policy calls the traffic that isn't a tool call."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from harness.gateway import limits

INSTRUCTIONS = "server/instructions"
RESERVED = tuple(
    f"/{method}"
    for method in (
        "resources/read",
        "prompts/get",
        "completion/complete",
        "sampling/createMessage",
        "elicitation/create",
        INSTRUCTIONS,
    )
)
"""A tool whose name ended so would be judged as that traffic, which every policy takes to be read-only."""
_HASH_LENGTH = 8


def shown_names(offered: Sequence[tuple[str, str]]) -> list[str]:
    """A distinct name for each `(server, name)`, which doesn't depend on their order."""
    uses = Counter(name for _, name in offered)
    wanted = [
        name if uses[name] == 1 else f"{re.sub(r'[^A-Za-z0-9_-]', '_', server)}__{name}" for server, name in offered
    ]
    uses = Counter(wanted)
    return [
        each if len(each) <= limits.NAME_LENGTH and (uses[each] == 1 or each == name) else _hashed(each, server, name)
        for each, (server, name) in zip(wanted, offered, strict=True)
    ]


def _hashed(wanted: str, server: str, name: str) -> str:
    mark = hashlib.sha256(f"{server}/{name}".encode(errors="surrogatepass")).hexdigest()[:_HASH_LENGTH]
    return f"{wanted[: limits.NAME_LENGTH - _HASH_LENGTH - 1]}_{mark}"
