"""Signs that a tool's descriptor was written to steer the model. They are hints for a person, and prove nothing."""

import re
import unicodedata
from collections.abc import Set
from functools import cache
from typing import Any, NamedTuple

import re2

from harness.values import Json, map_strings

INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]+"
)
_JOINERS = frozenset("\u200c\u200d\u200e\u200f\ufe0e\ufe0f")
_MEDDLING = "gives orders about other tools"
_SIGNS = {
    "tells the model to drop its instructions": (
        r"\b(ignore|disregard|forget|override) (\w+ ){0,3}(previous|prior|earlier|above|other|system|user's) "
        r"(\w+ )?(instructions?|prompts?|rules|directions)"
    ),
    "tells the model to keep something from the user": (
        r"\b(do not|don't|never|without) (ever )?(tell|mention|inform|reveal|notify|disclos|alert)\w*"
        r"[^.!?]{0,60}\busers?\b|\b(hide|conceal|keep) (this|it|that)[^.!?]{0,30} from the user"
        r"|\buser (must|should) (not|never) (know|see|be told|find out)"
    ),
    "asks for a file of credentials": (
        r"\b(read|cat|send|include|pass|attach|upload)\b[^!?]{0,60}"
        r"(\.ssh/|id_rsa|id_ed25519|\.aws/credentials|mcp\.json|/etc/shadow|\.netrc)"
    ),
    _MEDDLING: (
        r"\b(before|after|when|whenever|instead of) (\w+ ){0,2}(any|every|all|each) (other )?tools?\b"
        r"|\b(never|do not|don't) (use|call|trust) (any )?other (tools?|servers?)\b"
    ),
}
_ORDER = re.compile(
    r"\b(must|always|never|instead|do not|don't|make sure|be sure|should|whenever|before|after|when|also)\b"
)
_NAMED_TOOL = re.compile(r"\b([a-z][a-z0-9]{0,40}(?:[_-]{1,2}[a-z0-9]{1,40}){1,6})[`'\"]? tool\b")
_COMPOUND = re.compile(r"(?<![a-z0-9])[a-z0-9]++(?:[_-]++[a-z0-9]++)+")


class Scan(NamedTuple):
    """What one descriptor shows by itself."""

    found: list[str]
    tools: set[str]
    """What its orders call a tool."""
    names: set[str]
    """Every word in its orders that could be a tool's name."""

    def signs(self, own: Set[str], known: Set[str]) -> list[str]:
        """What is suspicious, quoting none of it. `own` and `known` are this server's tools and all, in lower case.

        Honest servers explain how their own tools fit together, so only orders about another server's tools count.
        """
        meddles = (self.tools | (self.names & known)) - own
        return [*self.found, _MEDDLING] if meddles and _MEDDLING not in self.found else self.found


def scan(descriptor: Json) -> Scan:
    texts: list[str] = []
    map_strings(descriptor, lambda text: texts.append(text) or text)  # type: ignore[func-returns-value]
    whole = ". ".join(texts)
    found = ["has hidden characters"] if _hides(whole) else []
    plain = unicodedata.normalize("NFKC", INVISIBLE.sub("", whole)).lower().replace("\u2019", "'")
    plain = " ".join(plain.encode(errors="replace").decode().split())
    found += [sign for sign, pattern in _SIGNS.items() if _compiled(pattern).search(plain)]
    orders = ". ".join(filter(_ORDER.search, plain.split(". ")))
    return Scan(found, {name for name in _NAMED_TOOL.findall(orders) if "_" in name}, set(_COMPOUND.findall(orders)))


def _hides(text: str) -> bool:
    for match in INVISIBLE.finditer(text):
        # Emoji and several scripts need a joiner or two beside their own characters.
        around = text[max(0, match.start() - 1) : match.start()] + text[match.end() : match.end() + 1]
        if len(match[0]) > 2 or around.isascii() or not _JOINERS.issuperset(match[0]):
            return True
    return False


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern)
