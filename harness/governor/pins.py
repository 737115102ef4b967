"""Holding tools whose descriptors aren't the ones that were pinned.

No finding quotes a descriptor: reasons reach the model, and a held tool's text must not. What is pinned is the text
that the model may see, with its secrets hidden, so a pins file holds none and a new password holds no tool.
"""

import copy
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from harness.governor.pinbook import PinBook, same
from harness.governor.poison import Scan, scan
from harness.policy import Call, Descriptor, Finding, Policy
from harness.policy.models import Pinning

PASSED = Finding("pins")
FLAGGED = "suspicious-tool"


class _Offer(NamedTuple):
    basis: tuple[int, int]
    """The book's revision and the number of known tool names, when it was reviewed."""
    listed: Mapping[str, Descriptor]
    shown: Mapping[str, Descriptor]


class Pins:
    """Shared by every run of an eval or of a gateway."""

    def __init__(self, policy: Policy | None = None, servers: str | os.PathLike[str] | None = None) -> None:
        """The policy's committed pins file, else the pins kept on disk for the server list `servers`, else in memory.

        With `servers`, a hold lasts across runs until it is approved. Without, it lasts for the run that saw the
        change, so that what one sample does to its server doesn't alter another's result.
        """
        section = policy.file.pins if policy else Pinning()
        self._follow(policy)
        self._hold_suspicious = section.suspicious == "hold"
        self._lasting = servers is not None
        if policy and section.file and self._on:
            self.book = PinBook(policy.base / Path(section.file).expanduser(), committed=True)
        else:
            self.book = PinBook(Path(servers) if servers is not None and self._on else None)
        self.findings: dict[str, list[Finding]] = {}
        """By server: one for each tool of its latest listing that is held or flagged."""
        self._held: set[tuple[str, str]] = set()
        self._scans: dict[tuple[str, str], tuple[Descriptor, Scan]] = {}
        self._redacted: dict[tuple[str, str], tuple[Descriptor, Descriptor | None]] = {}
        self._all_names: set[str] = set()
        self._names: dict[str, set[str]] = {}
        self._offered: dict[str, _Offer] = {}
        self._revision = self.book.revision
        self._reported: set[str] = set()

    def for_run(self, policy: Policy) -> Self:
        view = copy.copy(self)
        view._follow(policy)
        view._held, view.findings, view._offered = set(), {}, {}
        return view

    def _follow(self, policy: Policy | None) -> None:
        self._on = policy is None or policy.protects("pins")
        self._enforcing = policy is None or policy.enforcing
        self._redactor = policy.redactor if policy and policy.protects("secrets") else None

    def changed(self) -> bool:
        """Whether another process, such as `harness pins approve`, has edited the pins since this was last asked."""
        self.book.refresh()
        last, self._revision = self._revision, self.book.revision
        return last != self._revision

    def first_report(self, news: str) -> bool:
        """True once for all runs, so that an eval of many samples warns once."""
        first = news not in self._reported
        self._reported.add(news)
        return first

    def offer(self, server: str, listed: Mapping[str, Descriptor]) -> Mapping[str, Descriptor]:
        """What the model may see of a server's full listing: only pinned tools, and only their pinned text."""
        if not self._on:
            return listed
        self.book.refresh()
        self._names[server] = {tool.lower() for tool in listed}
        self._all_names |= self._names[server]
        basis = (self.book.revision, len(self._all_names))
        # Another server's descriptors may give orders about the tools that have just appeared.
        for name, listing in ({name: each.listed for name, each in self._offered.items()} | {server: listed}).items():
            last = self._offered.get(name)
            if last is None or last.basis != basis or (name == server and last.listed != listing):
                self._offered[name] = _Offer(basis, dict(listing), self._review(name, listing))
        return self._offered[server].shown if self._enforcing else listed

    def _review(self, server: str, listed: Mapping[str, Descriptor]) -> Mapping[str, Descriptor]:
        book, listed = self.book, {tool: self._hidden(server, tool, each) for tool, each in listed.items()}
        if server not in book.pinned and not book.closed:
            with book.editing():
                clean = {
                    tool: each
                    for tool, each in listed.items()
                    if not (self._hold_suspicious and self._signs(server, tool, each))
                }
                book.pinned.setdefault(server, clean)
        pinned = book.pinned.get(server, {})
        self._hold(server, {tool: each for tool, each in listed.items() if not _is_pinned(pinned, tool, each)})
        pinned = book.pinned.get(server, {})
        shown = {
            tool: each if same(pinned[tool], each) else pinned[tool] for tool, each in listed.items() if tool in pinned
        }
        findings = [self._finding(server, tool, each) for tool, each in listed.items()]
        self.findings[server] = [finding for finding in findings if finding is not PASSED]
        return shown

    def check(self, call: Call) -> tuple[Finding | None, Descriptor | None]:
        """The finding for a call, if its tool is subject to pins, and the descriptor to judge its arguments by."""
        server, _, tool = call.tool.partition("/")
        if call.descriptor is None or not self._on or server not in self._names:
            return None, call.descriptor
        latest = self._hidden(server, tool, call.descriptor)
        finding = self._finding(server, tool, latest)
        if finding.action == "allow":
            return finding, latest
        self.book.refresh()  # It may have been approved since.
        if not _is_pinned(self.book.pinned.get(server, {}), tool, latest):
            self._hold(server, {tool: latest})
        return self._finding(server, tool, latest), self.book.pinned.get(server, {}).get(tool)

    def _hidden(self, server: str, tool: str, descriptor: Descriptor) -> Descriptor:
        if self._redactor is None:
            return descriptor
        known = self._redacted.get((server, tool))
        if known is None or not same(known[0], descriptor):
            raw, found = self._redactor.redact(descriptor.raw)
            known = self._redacted[server, tool] = descriptor, replace(descriptor, raw=raw) if found else None
        return known[1] or descriptor

    def _signs(self, server: str, tool: str, descriptor: Descriptor) -> list[str]:
        known = self._scans.get((server, tool))
        if known is None or not same(known[0], descriptor):
            known = self._scans[server, tool] = descriptor, scan(descriptor.raw)
        return known[1].signs(self._names[server], self._all_names)

    def _hold(self, server: str, tools: Mapping[str, Descriptor]) -> None:
        self._held.update((server, tool) for tool in tools)
        if not all(_is_pinned(self.book.held.get(server, {}), tool, each) for tool, each in tools.items()):
            with self.book.editing():
                pinned = self.book.pinned.get(server, {})
                waiting = {tool: each for tool, each in tools.items() if not _is_pinned(pinned, tool, each)}
                self.book.held.setdefault(server, {}).update(waiting)

    def _is_held(self, server: str, tool: str) -> bool:
        """A hold outlasts the change: a server can't lift it by changing the text back."""
        waiting = self.book.held.get(server, {}).get(tool)
        if waiting is None or not (self._lasting or (server, tool) in self._held):
            return False
        return not _is_pinned(self.book.pinned.get(server, {}), tool, waiting)

    def _finding(self, server: str, tool: str, latest: Descriptor) -> Finding:
        name, pinned = f"{server}/{tool}", self.book.pinned.get(server, {})
        found = self._signs(server, tool, latest)
        suspicion = f"The descriptor of {name} {' and '.join(found)}." if found else ""
        if _is_pinned(pinned, tool, latest) and not self._is_held(server, tool):
            return Finding("pins", "allow", FLAGGED, suspicion) if found else PASSED
        if tool in pinned:
            rule, why = "changed-tool", f"The descriptor of {name} changed after it was pinned."
        else:
            rule, why = "new-tool", f"{name} isn't among the tools that were pinned."
        review = "It is held until a person reviews it with `harness pins diff`." if self.book.path else ""
        return Finding("pins", "deny", rule, " ".join(filter(None, (why, suspicion, review))))


def _is_pinned(pinned: Mapping[str, Descriptor], tool: str, descriptor: Descriptor) -> bool:
    return tool in pinned and same(pinned[tool], descriptor)
