"""Finding and hiding credentials."""

from collections.abc import Iterator
from typing import Any

import re2

from harness.policy.call import Call, Finding
from harness.values import map_strings, strings

MARKER = "[REDACTED:"
_PATTERNS = {
    "private-key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    "aws-key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "github-token": r"\bgh[pousr]_[0-9A-Za-z]{36,}",
    "api-key": r"\bsk-(?:ant|proj)-[0-9A-Za-z_-]{20,}",
    "slack-token": r"\bxox[abprs]-[0-9A-Za-z-]{10,}",
}
_KINDS = list(_PATTERNS)
_ANY = re2.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()).encode())


class Redactor:
    def redact(self, value: Any) -> tuple[Any, list[str]]:
        """`value` with markers in place of secrets, and the kind of each. With none, `value` itself."""
        found: list[str] = []

        def marker(match: Any) -> bytes:
            found.append(_KINDS[match.lastindex - 1])
            return f"{MARKER}{found[-1]}]".encode()

        def hide(text: str) -> str:
            data = text.encode(errors="surrogatepass")
            return _ANY.sub(marker, data).decode(errors="surrogatepass") if _ANY.search(data) else text

        hidden = map_strings(value, hide)
        return (hidden if found else value), found


def check_markers(call: Call) -> Iterator[Finding]:
    if any(MARKER in text for text in strings(call.arguments)):
        yield Finding("secrets", "deny", "redaction-marker", "It would write a redaction marker over the real value.")
