"""Verification. Each aspect gets its own answer, and the report points at the first fault."""

from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from harness.errors import HarnessError
from harness.evidence.envelope import FORMAT, GENESIS, content_hash, stamp
from harness.evidence.signatures import Signatures, Signed, key_of
from harness.evidence.store import MALFORMED, REPAIR, is_head, read_head
from harness.evidence.traces import Entry, entries, find_trace, length
from harness.values import Json

Aspect = Literal["hashes", "signatures", "key_trust", "seals", "coverage"]
Status = Literal["passed", "failed", "not_checked"]
ASPECTS: tuple[Aspect, ...] = ("hashes", "signatures", "key_trust", "seals", "coverage")
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes on so many items, showing how far they have got."""
Witness = Callable[[Iterable[Json]], str | None]
"""Says what a host's own transcript holds that these envelopes don't."""
_MOST_NOTES = 20


def quietly(items: Iterable[Any], total: int) -> Iterable[Any]:
    return items


class Fault(HarnessError):
    """Evidence that doesn't hold."""

    def __init__(self, aspect: Aspect, message: str) -> None:
        super().__init__(message)
        self.aspect = aspect


@dataclass
class Report:
    aspects: dict[Aspect, Status] = field(default_factory=lambda: dict.fromkeys(ASPECTS, "not_checked"))
    envelopes: int = 0
    fault: str | None = None
    """The first fault, and where it is."""
    notes: list[str] = field(default_factory=list)
    last_hash: str | None = None
    """Where the chain ends, if a whole chain was checked."""
    trace: str | None = None
    """Which chain that was: a prefix or `latest` may name another than was meant."""

    @property
    def verified(self) -> bool:
        """Seals and coverage can't be checked of every chain. The other aspects must have been."""
        return self.fault is None and all(self.aspects[aspect] == "passed" for aspect in ASPECTS[:3])

    def __bool__(self) -> bool:
        """So that `assert verify(log)` can fail."""
        return self.verified

    @property
    def verdict(self) -> str:
        if not self.verified:
            return f"NOT VERIFIED: {self.fault or 'nothing was checked'}"
        trace = f" of trace {self.trace}" if self.trace else ""
        end = f", ending at {self.last_hash}" if self.last_hash else ""
        skipped = ", ".join(aspect for aspect, status in self.aspects.items() if status == "not_checked")
        return f"Verified: {self.envelopes} envelopes{trace}{end}." + (f" Not checked: {skipped}." if skipped else "")

    def fail(self, aspect: Aspect, message: str) -> None:
        if self.fault is None:
            self.fault = message
        elif self.aspects[aspect] != "failed":
            self.notes.append(f"Also: {message}.")
        self.aspects[aspect] = "failed"

    @contextmanager
    def checking(self, *aspects: Aspect) -> Iterator[None]:
        """Mark `aspects` as passed if the block ends with no `Fault`."""
        try:
            yield
        except Fault as fault:
            self.fail(fault.aspect, str(fault))
        else:
            self.aspects.update({aspect: "passed" for aspect in aspects if self.aspects[aspect] != "failed"})


def describe(envelope: Json) -> str:
    own = stamp(envelope)
    call = f" (call {own['call']}, {own.get('tool')})" if "call" in own else ""
    return f"envelope {envelope['subject']['turn_index']}{call}"


def check_envelope(envelope: Json, trusted: Set[str]) -> None:
    """One envelope, alone."""
    # 1. The content is what was hashed.
    signed = _check_content(envelope, 0, hashed=False)
    # 2. The hash was signed.
    key = key_of(signed, trusted)
    if key is None:
        raise Fault("signatures", _bad_signature(signed))
    # 3. By someone we trust. Naming a key earns it nothing.
    if key not in trusted:
        raise Fault("key_trust", _untrusted(signed))


def _check_content(envelope: Json, position: int, *, hashed: bool) -> Signed:
    try:
        where, integrity, own = describe(envelope), envelope["integrity"], stamp(envelope)
        current = integrity["current"]
        ref = (envelope.get("mcp_tool_audit") or {}).get("signed_envelope_ref", f"envelope://{current}")
        if not (hashed or content_hash(envelope) == current) or ref != f"envelope://{current}":
            raise Fault("hashes", f"{where} was altered: its content doesn't match its hash")
        if len(integrity) != 4 or integrity["canonical_json"] is not True:  # No hash covers this block.
            raise Fault("hashes", f"{where} was altered: its integrity block isn't as RGE defines it")
        if own.get("format", FORMAT) > FORMAT:
            raise Fault("hashes", f"{where} is in format {own['format']}, which needs a later release of harness")
        return Signed(position, where, str(own["key"]) if own else None, current, str(integrity["signature"]))
    except MALFORMED as error:
        raise _malformed(position, error) from error


def _malformed(position: int, error: Exception) -> Fault:
    return Fault("hashes", f"{f'envelope {position}' if position else 'an envelope'} is malformed ({error!r})")


def _bad_signature(signed: Signed) -> str:
    if not signed.signature.startswith("ed25519:"):
        return f"{signed.where} has no Ed25519 signature, only {signed.signature[:30]!r}"
    return f"the signature of {signed.where} doesn't hold under {'its' if signed.key else 'any trusted'} key"


def _untrusted(signed: Signed) -> str:
    if signed.key:
        return f"{signed.where} is signed by {signed.key}, which is not a trusted key"
    return f"{signed.where} isn't signed by a trusted key; give the signer's public key with --key"


class Runs:
    """Follows each run from its `open` envelope to its `seal`."""

    def __init__(self) -> None:
        self.open: dict[str, tuple[int, str]] = {}
        self.seen = False
        self.gap: str | None = None
        """The first admission by a host that something went unrecorded."""
        self.unconfirmed: set[str] | None = None
        """Of the runs whose host keeps a transcript, if any do: those not sealed as agreeing with it."""
        self._incomplete: str | None = None
        self._cohorts: dict[tuple[str, str], tuple[int, set[str]]] = {}

    def follow(self, envelope: Json) -> None:
        own = stamp(envelope)
        if not own:
            return
        self.seen = True
        length, last = self.open.get(own["run"], (0, None))
        if (own["seq"], own["after"]) != (length + 1, last):
            found = f"{describe(envelope)} is number {own['seq']} of its run"
            raise Fault("hashes", f"an envelope was removed, added or moved: {found}, where {length + 1} belongs")
        self.open[own["run"]] = (own["seq"], envelope["integrity"]["current"])
        if "transcript" in own:
            self.unconfirmed = {*(self.unconfirmed or ()), own["run"]}
        if own["kind"] == "seal":
            del self.open[own["run"]]
            if self.unconfirmed and own.get("coverage") == "complete":
                self.unconfirmed.discard(own["run"])
            if own.get("incomplete") and not self._incomplete:
                self._incomplete = f"run {own['run']} was sealed as incomplete: {own['incomplete']}"
        elif own["kind"] == "gap" and not self.gap:
            self.gap = f"{describe(envelope)} records a gap: {envelope['reasoning']['decision_reason']}"
        if (cohort := own.get("cohort")) and not cohort.get("open"):
            _, members = self._cohorts.setdefault((cohort["id"], cohort.get("hash")), (int(cohort["size"]), set()))
            members.add(cohort["member"])

    def check_sealed(self) -> None:
        for run, (count, _) in self.open.items():
            raise Fault("seals", f"run {run} has no seal after its {count} envelopes: cut short, or still running")
        if self._incomplete:
            raise Fault("seals", self._incomplete)

    def check_cohorts(self) -> None:
        """Runs that were planned together, such as an eval's samples, are all there."""
        for (cohort, _), (size, members) in self._cohorts.items():
            if len(members) < size:
                raise Fault("seals", f"eval {cohort} is cut short: {len(members)} of its {size} samples are here")


class ChainCheck:
    """Verifies a whole chain as its envelopes go by, in constant memory.

    Past a fault in the hashes nothing can be told, so the check stops there. Any other fault leaves it running: a chain
    under an unknown key can still be shown to be whole.
    """

    def __init__(
        self, trusted: Set[str], trace: str | None = None, witness: Callable[[], str | None] | None = None
    ) -> None:
        """`witness` is asked, of a chain that names a host's transcript, what that holds and the chain doesn't."""
        self.report = Report()
        self.stopped: Fault | None = None
        self.damage: str | None = None
        """After `finish`: the first fault that is more than the lack of a signer, or of trust in one."""
        self._trusted, self._trace, self._witness = trusted, trace, witness
        self._signatures, self._runs = Signatures(trusted), Runs()
        self._last, self._turn, self._schema = GENESIS, 0, ""
        self._seal: Signed | None = None
        self._lost: str | None = None
        self._any_signed, self._foreign_tail = False, 0

    def add(self, entry: Entry) -> None:
        if self.stopped:
            return
        try:
            if entry.envelope is not None:
                self._follow(entry.envelope, entry.hashed)
            if entry.problem:
                raise Fault("hashes", entry.problem)
        except Fault as fault:
            self.stopped = fault
        except MALFORMED as error:
            self.stopped = _malformed(self.report.envelopes + 1, error)

    def finish(self, head: Json | None, *, head_required: bool = True) -> Report:
        report = self.report
        report.trace = self._trace
        if not self.stopped and not report.envelopes:
            self.stopped = Fault("hashes", "the chain is empty")
        self._signatures.finish()
        faults = self._signature_faults()
        if self.stopped:
            faults.append((report.envelopes + 1, self.stopped, True))
        else:
            report.last_hash = self._last
            report.aspects |= {"hashes": "passed", **self._signature_statuses()}
            try:
                self._check_seals(head, head_required)
            except Fault as fault:
                faults.append((report.envelopes + 1, fault, True))
            unconfirmed = self._runs.unconfirmed
            if gap := self._runs.gap or (unconfirmed is not None and self._witness and self._witness()):
                faults.append((report.envelopes + 1, Fault("coverage", gap), True))
            elif unconfirmed == set() and report.aspects["seals"] == "passed":
                report.aspects["coverage"] = "passed"
                report.notes.append("Each run was compared with its host's transcript when it was sealed.")
        for _, found, is_damage in sorted(faults, key=lambda each: each[0]):
            report.fail(found.aspect, str(found))
            self.damage = self.damage or (str(found) if is_damage else None)
        return report

    def _follow(self, envelope: Json, hashed: bool) -> None:
        position = self.report.envelopes + 1
        signed = _check_content(envelope, position, hashed=hashed)
        own, turn = stamp(envelope), envelope["subject"]["turn_index"]
        # Phionyx lets its caller number the turns, so there only the hashes give the order.
        if envelope["integrity"]["previous"] != self._last or (own and turn != self._turn + 1):
            before = f"follow envelope {self._turn}" if position > 1 else "start a chain"
            raise Fault("hashes", f"an envelope was removed, added or moved: {signed.where} doesn't {before}")
        if position > 1 and envelope["schema"] != self._schema:
            raise Fault("hashes", f"{signed.where} is {envelope['schema']}, in a chain of {self._schema}")
        if own:
            self._follow_own(envelope, own, signed)
        self._foreign_tail = 0 if own else self._foreign_tail + 1
        self._any_signed = self._any_signed or bool(own) or signed.signature.startswith("ed25519:")
        self._signatures.add(signed)
        self._last, self._turn, self._schema = signed.current, turn, envelope["schema"]
        self.report.envelopes = position

    def _follow_own(self, envelope: Json, own: Json, signed: Signed) -> None:
        self._trace = self._trace or own["trace"]
        if own["trace"] != self._trace:
            raise Fault("hashes", f"{signed.where} was signed for trace {own['trace']}, not {self._trace}")
        self._runs.follow(envelope)
        if own["kind"] == "seal":
            self._seal = signed
        for step in envelope["path"]:
            if step["block"] != REPAIR:
                break
            found = f"before {signed.where}: {step['reason']}"
            if step.get("lost"):
                self._lost = self._lost or f"a writer found the chain cut short {found}"
            elif len(self.report.notes) < _MOST_NOTES:
                self.report.notes.append(f"The store was repaired {found}.")

    def _signer_unknown(self) -> bool:
        """A signature that names no key and fits none of ours may be sound, unless its neighbours do fit."""
        failed = self._signatures.failed
        if not failed or failed.key or not failed.signature.startswith("ed25519:"):
            return False
        return all(signed.key for signed in self._signatures.held.values())

    def _signature_statuses(self) -> dict[Aspect, Status]:
        if self._signatures.failed:
            return {}
        return {"signatures": "passed", "key_trust": "passed"}

    def _signature_faults(self) -> list[tuple[int, Fault, bool]]:
        """Each with its position, and whether it is damage."""
        strangers = [signed for key, signed in self._signatures.held.items() if key not in self._trusted]
        faults = [(signed.position, Fault("key_trust", _untrusted(signed)), False) for signed in strangers[:1]]
        if failed := self._signatures.failed:
            unknown = self._signer_unknown()
            fault = Fault("key_trust", _untrusted(failed)) if unknown else Fault("signatures", _bad_signature(failed))
            faults.append((failed.position, fault, self._any_signed and not unknown))
        return faults

    def _check_seals(self, head: Json | None, head_required: bool) -> None:
        report, seal = self.report, self._seal
        if not self._runs.seen and not head:
            report.notes.append("This chain has no seal, as Phionyx writes none: a cut at its end wouldn't show.")
            return
        if self._lost:
            raise Fault("seals", self._lost)
        self._runs.check_sealed()
        self._runs.check_cohorts()
        if not head_required:
            report.notes.append("These envelopes came without their signed head: later runs may have been dropped.")
        elif not (seal and is_head(head, seal.current, str(seal.key))):
            if head is None:
                raise Fault("seals", "the chain's signed head is missing, so later runs may have been dropped")
            found = f"its signed head (for envelope {head.get('turn_index')}) doesn't fit its last seal"
            raise Fault("seals", f"the chain is cut short at envelope {self._turn}: {found}")
        if self._foreign_tail:
            report.notes.append(f"The last {self._foreign_tail} envelopes are another runtime's, and have no seal.")
        report.aspects["seals"] = "passed"


def check_of(folder: Path, trusted: Set[str], witness: Witness | None) -> ChainCheck:
    """A check for the trace that is stored in `folder`."""
    again = (entry.envelope for entry in entries(folder, index_required=False) if entry.envelope)
    return ChainCheck(trusted, folder.name, witness and partial(witness, again))


def verify_trace(
    root: Path, name: str, trusted: Set[str], progress: Progress = quietly, witness: Witness | None = None
) -> Report:
    """A stored trace: its envelopes, its index, its signed head and whatever else is in its folder."""
    folder = find_trace(root, name)
    check = check_of(folder, trusted, witness)
    for entry in progress(entries(folder), length(folder)):
        check.add(entry)
        if check.stopped:
            break
    return check.finish(read_head(folder))
