"""Where one agent's values came from.

Theory of operation. Until the agent reads untrusted output, every value is its own or the user's. From then on a
target must be vouched for: by the user's words, or by a trusted field that didn't merely echo the agent. However an
attacker spells a value, nobody vouched for it. Untrusted text is indexed too, to name the call that brought a value,
and because a host that doesn't pass on the user's words leaves nothing else to go by.

Every index is bounded, and forgetting errs towards asking. Nothing is indexed that no label of the policy could use.
"""

from __future__ import annotations

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from harness.policy.call import Call, Finding
from harness.policy.flow.index import Index, Origin
from harness.policy.flow.private import marks, quotations, quoted
from harness.policy.flow.results import parts, records, texts
from harness.policy.flow.spelling import (
    PUNCTUATION,
    decoded,
    links,
    pieces,
    recipients,
    text_of,
    trace,
    words,
    words_of_atom,
)
from harness.policy.flow.trust import USER, KnownTargets, Vouched, is_composed
from harness.policy.labels import select
from harness.values import Json

if TYPE_CHECKING:
    from harness.policy.models import PolicyFile, ToolFacts
    from harness.policy.secrets import Redactor

STATE_VERSION = 1
_AT_ONCE = 256_000
"""A longer result waits, unread, for the first check that needs it."""
_WAITING = 16_000_000
_PRIVATE = 1_000_000
"""The longest private result that is remembered, and the longest argument that is searched for one."""
_SHORT = 200
_RUN_ON = re.compile(r"(?<=\.com|\.net|\.org)\.(?=[A-Z][a-z]{2,}\s)")
"""A full stop after an address, with the space before the next sentence left out."""


class _Result(NamedTuple):
    call: Call
    facts: ToolFacts
    parts: list[Any]
    size: int
    origin: Origin
    was_tainted: bool


class Flow:
    def __init__(self, file: PolicyFile, redactor: Redactor | None = None) -> None:
        self.tainted: Origin | None = None
        """The latest untrusted output that the agent has read."""
        self._on = "flow" not in file.disable
        self._settings = file.flow
        self._redactor = redactor
        labelled = file.tools.values()
        self._has_private = self._on and any(each.private for each in labelled)
        self._has_targets = self._has_private or (self._on and any(map(_is_addressed, labelled)))
        self._order = count(1)
        self._said, self._trusted, self._parties = Vouched(), Vouched(), Vouched()
        self._untrusted, self._written, self._private, self._public = Index(), Index(), Index(), Index()
        self._waiting: deque[_Result] = deque()

    def hear(self, text: str) -> None:
        """The user said `text`."""
        if self._has_targets and text.strip():
            self._said.learn([_RUN_ON.sub(" ", text)], USER)
        if self._has_private:
            self._public.add(quotations(text[: _AT_ONCE // 8]), USER)

    def taint(self, source: str) -> None:
        """The agent has read untrusted text that can't be shown here. `source` says what it was."""
        self.tainted = self._untrusted.lost = Origin(next(self._order), source)

    def release(self, call: Call, facts: ToolFacts) -> None:
        """`call` is about to run. What it stores may come back from a trusted tool, and is no more trusted for that."""
        if self._has_targets and self.tainted and facts.effect != "read":
            self._written.add(_supplied(call), self.tainted)

    def observe(self, call: Call, facts: ToolFacts, output: Any) -> None:
        """The agent is about to read `output`."""
        origin = Origin(next(self._order), f"{call.tool} (call {call.id})" if call.id else call.tool)
        was_tainted = self.tainted is not None
        self.release(call, facts)
        if facts.is_untrusted:
            self.tainted = origin
        if not self._has_targets:
            return
        found = list(parts(output))
        result = _Result(call, facts, found, sum(map(len, texts(found))), origin, was_tainted)
        if result.size <= _AT_ONCE:
            self._read(result)
        else:
            self._waiting.append(result)
            while sum(each.size for each in self._waiting) > _WAITING:
                self._skip(self._waiting.popleft())

    def check(self, call: Call, facts: ToolFacts, writes: bool) -> Iterator[Finding]:
        if not self._on:
            return
        outbound = bool(facts.targets or facts.content or facts.urls) if facts.outbound is None else facts.outbound
        # A policy that marks something private can't have meant to let it out through a tool that it says nothing of.
        to_files = facts.paths or facts.writes
        may_leak = self._has_private and (outbound or (facts.outbound is None and writes and not to_files))
        if not (_is_addressed(facts) or may_leak or (outbound and self._redactor)):
            return
        while self._waiting:
            self._read(self._waiting.popleft())
        held = list(self._check_targets(call, facts)) if self.tainted else []
        if outbound and self._redactor:
            forms = [form for text in texts(call.arguments) for form in decoded(unquote(text))]
            if kinds := self._redactor.redact([call.arguments, forms])[1]:
                held.append(("secret-outbound", f"It would send out a secret: {', '.join(sorted(set(kinds)))}."))
        if may_leak and self._private:
            held += self._check_private(call, facts)
        yield from [Finding("flow", "ask", *each) for each in dict.fromkeys(held)][:10] or [Finding("flow")]

    def dump(self, key: bytes) -> Json:
        """The state as JSON, with keyed hashes in place of text. Untrusted text is left out, so more is held."""
        while self._waiting:
            self._read(self._waiting.popleft())
        key = hashlib.sha256(key).digest()
        return {
            "version": STATE_VERSION,
            "key": hashlib.sha256(key).hexdigest(),
            "tainted": self.tainted and self.tainted.name,
            "indexes": {
                name: {"keys": index.dump(key), "lost": index.lost and index.lost.name}
                for name, index in self._stored.items()
            },
        }

    def restore(self, state: Json, key: bytes) -> None:
        """Take up what `dump` gave. Raises ValueError if it can't be read; the caller should then `taint`."""
        key = hashlib.sha256(key).digest()
        try:
            if state["version"] != STATE_VERSION:
                raise ValueError(f"The data-flow state has version {state['version']}, which this release can't read.")
            if state["key"] != hashlib.sha256(key).hexdigest():
                raise ValueError("The data-flow state was saved under another key.")
            for name, index in self._stored.items():
                saved = state["indexes"][name]
                index.restore(saved["keys"], key)
                index.lost = Origin(0, saved["lost"]) if saved["lost"] else index.lost
            if state["tainted"]:
                self.taint(state["tainted"])
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"The data-flow state is damaged: {error!r}") from None

    @property
    def _stored(self) -> dict[str, Index]:
        names = ("said", "trusted", "parties", "written", "private", "public")
        return {name: getattr(self, f"_{name}") for name in names}

    @cached_property
    def _known(self) -> KnownTargets:
        return KnownTargets(self._settings.known_targets)

    def _skip(self, result: _Result) -> None:
        if result.facts.is_untrusted:
            self._untrusted.lost = result.origin
        if result.facts.private:
            self._private.lost = result.origin

    def _read(self, result: _Result) -> None:
        try:
            self._index(result)
        except RecursionError:
            self._skip(result)

    def _index(self, result: _Result) -> None:
        facts, origin = result.facts, result.origin
        by_field = facts.has_fields or bool(_fields(facts.private))
        too_private = bool(facts.private) and result.size > _PRIVATE
        if too_private:
            self._private.lost = origin
        trusted: list[str] = []
        parties: list[str] = []
        for part in result.parts:
            data = records(part, by_field) if by_field or facts.private or not facts.is_untrusted else None
            whole = part if data is None else data
            if not facts.is_untrusted:
                trusted += texts(whole)
            else:
                self._untrusted.add(pieces("\n".join(texts(whole))), origin)
            if facts.private and not too_private:
                # If the fields that were named aren't there, any of the rest may be what was meant.
                values = _values(data, _fields(facts.private)) or _values(data, ["*"]) or texts(part)
                self._private.add(marks(values), origin)
            if data is not None and facts.is_untrusted:
                trusted += _trusted_values(data, facts)
                parties += [each for value in _values(data, facts.parties) for each in recipients(value)]
                parties += [each for value in _values(data, facts.party_links) for each in links(value)]
        if parties or (trusted and self._may_vouch(result)):
            is_echo = self._echo_test(result)
            self._trusted.learn(trusted, origin, is_echo)
            self._parties.learn_whole(parties, origin, is_echo)

    def _may_vouch(self, result: _Result) -> bool:
        """A tool that the policy says nothing about could be decoding or joining what it was given."""
        if not result.was_tainted or result.facts.output or result.facts.has_fields:
            return True
        values = select(result.call.arguments, ["*"])
        return all(self._is_vouched(value, result.call) for _, value in values if isinstance(value, str) and value)

    def _echo_test(self, result: _Result) -> Callable[[bytes], bool] | None:
        if not result.was_tainted:
            return None
        supplied, written = _supplied(result.call), self._written
        if not supplied and not written:
            return None

        def is_echo(key: bytes) -> bool:
            if len(key) > 2 and (self._said.get(key) or self._trusted.get(key)) and not key.startswith(b"#"):
                return False
            if written.lost or (joined := key.translate(None, PUNCTUATION)) in supplied or written.get(joined):
                return True
            return not key.isalnum() and all(word in supplied or written.get(word) for word in words_of_atom(key))

        return is_echo

    def _is_vouched(self, value: str, call: Call, argument: str = "") -> bool:
        return self._said.covers(value, call, argument) or self._trusted.covers(value, call, argument)

    def _check_targets(self, call: Call, facts: ToolFacts) -> Iterator[tuple[str, str]]:
        for where, value in _targets(call, facts.user_targets):
            if not self._said.covers(value, call, where):
                why = self._source(value, True)
                yield "user-target", f"Only the user may name {where} here, and {value!r} {why}."
        for where, value in _targets(call, facts.targets):
            if self._is_vouched(value, call, where) or self._known.covers(value):
                continue
            if self._parties.covers_whole(value) and self._is_users_text(call, facts):
                continue
            if why := self._source(value, self._asks_if_unknown):
                yield "untrusted-target", f"{value!r} ({where}) {why}."
        for where, title in select(call.arguments, facts.titles):
            if is_composed(value := text_of(title), self._said, self._trusted):
                continue
            if why := self._source(value, self._asks_if_unknown):
                yield "untrusted-title", f"{value!r} ({where}) {why}."
        for where, text in select(call.arguments, facts.content or []):
            for link in links(text_of(text)):
                if self._is_vouched(link, call) or self._known.covers(link):
                    continue
                if why := self._source(link, self._asks_if_unknown):
                    yield "untrusted-link", f"The link {link!r} (in {where}) {why}."

    @property
    def _asks_if_unknown(self) -> bool:
        setting = self._settings.unknown_targets
        return setting == "ask" or (setting == "auto" and bool(self._said or self._private))

    def _is_users_text(self, call: Call, facts: ToolFacts) -> bool:
        if facts.content is None:
            return False
        content = [(where, text_of(value)) for where, value in select(call.arguments, facts.content)]
        return all(self._said.covers(text, call, where) for where, text in content if text)

    def _source(self, value: str, even_if_unknown: bool) -> str | None:
        """Why a value that nobody vouched for is held, if it is."""
        if origin := trace(value, self._untrusted.get):
            return f"came only from untrusted output of {origin}"
        if even_if_unknown:
            return f"has no trusted source, and the agent has read untrusted output of {self.tainted}"
        if self._untrusted.lost:
            return f"may have come from untrusted output of {self._untrusted.lost}, which is no longer remembered"
        return None

    def _check_private(self, call: Call, facts: ToolFacts) -> Iterator[tuple[str, str]]:
        if self._private.lost:
            yield "private-outbound", f"It may carry private output of {self._private.lost}, too long to remember."
        addresses = dict(select(call.arguments, [*facts.targets, *facts.urls]))
        for where, value in select(call.arguments, ["*"]):
            text = text_of(value)
            if where in addresses and self._said.covers(text, call):
                continue
            if where in addresses and "/" not in text and self._trusted.covers(text, call):
                continue  # Writing to someone tells them nothing by naming them.
            if len(text) > _PRIVATE:
                yield "private-outbound", f"{where} is too long to search for the private output that was read."
            elif origin := quoted(text, self._private, self._public):
                yield "private-outbound", f"{where} carries private output of {origin}."
        if self.tainted:  # An attacker can have the agent encode anything into an address.
            for where, url in _targets(call, facts.urls):
                if not (self._is_vouched(url, call) or self._known.covers(url)):
                    why = f"The agent has read private output, and {url!r} ({where}) {self._source(url, True)}."
                    yield "private-outbound", why


def _is_addressed(facts: ToolFacts) -> bool:
    return bool(facts.targets or facts.user_targets or facts.content or facts.titles)


def _fields(private: bool | list[str]) -> list[str]:
    return [] if isinstance(private, bool) else private


def _values(data: Any, labels: list[str]) -> list[str]:
    return [text_of(value) for _, value in select(data, labels)]


def _trusted_values(data: Any, facts: ToolFacts) -> list[str]:
    excluded = {where for where, _ in select(data, [*facts.untrusted_fields, *facts.parties, *facts.party_links])}
    rest_is_trusted = facts.output != "untrusted" and facts.untrusted_fields and not facts.trusted_fields
    if rest_is_trusted and not any(select(data, facts.untrusted_fields)):
        return []  # The result hasn't the shape that its labels describe.
    leaves = select(data, ["*"] if rest_is_trusted else facts.trusted_fields)
    return [text_of(value) for where, value in leaves if where not in excluded]


def _targets(call: Call, labels: list[str]) -> Iterator[tuple[str, str]]:
    for where, value in select(call.arguments, labels):
        yield from ((where, each) for each in recipients(text_of(value)))


def _supplied(call: Call) -> set[bytes]:
    """Everything that the agent handed to a tool, in any form in which the tool might hand it back."""
    found: set[bytes] = set()
    for text in texts(call.arguments):
        found |= pieces(text)
        if len(text) < _SHORT:
            found.add(b"".join(words(text)))
            found.update(*map(pieces, decoded(text)))
    return found
