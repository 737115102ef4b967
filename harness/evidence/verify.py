"""Verification, as numbered steps that stop at the first fault."""

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from harness.errors import HarnessError, StoreError
from harness.evidence.envelope import GENESIS, content_hash, stamp
from harness.evidence.keys import signed_by
from harness.values import Json

Aspect = Literal["hashes", "signatures", "key_trust", "seals", "coverage"]
Status = Literal["passed", "failed", "not_checked"]
ASPECTS: tuple[Aspect, ...] = ("hashes", "signatures", "key_trust", "seals", "coverage")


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

    @property
    def verified(self) -> bool:
        return self.fault is None

    @contextmanager
    def checking(self, *aspects: Aspect) -> Iterator[None]:
        """Mark `aspects` as passed if the block ends with no `Fault`."""
        try:
            yield
        except Fault as fault:
            self.aspects[fault.aspect] = "failed"
            self.fault = self.fault or str(fault)
        else:
            self.aspects.update({aspect: "passed" for aspect in aspects if self.aspects[aspect] != "failed"})


def describe(envelope: Json) -> str:
    own = stamp(envelope)
    call = f" (call {own['call']}, {own['tool']})" if "call" in own else ""
    return f"envelope {envelope['subject']['turn_index']}{call}"


def check_envelope(envelope: Json, trusted: Set[str]) -> None:
    """One envelope, alone."""
    try:
        where, integrity, key = describe(envelope), envelope["integrity"], stamp(envelope).get("key")
        current, signature = integrity["current"], str(integrity["signature"])
        # 1. The content is what was hashed.
        ref = (envelope.get("mcp_tool_audit") or {}).get("signed_envelope_ref", f"envelope://{current}")
        if content_hash(envelope) != current or ref != f"envelope://{current}":
            raise Fault("hashes", f"{where} was altered: its content doesn't match its hash")
    except (LookupError, TypeError, AttributeError) as error:
        raise Fault("hashes", f"an envelope is malformed ({error!r})") from error
    # 2. The hash was signed.
    if not signature.startswith("ed25519:"):
        raise Fault("signatures", f"{where} has no Ed25519 signature")
    if not any(signed_by(public, current, signature) for public in ([key] if key else trusted)):
        raise Fault("signatures", f"the signature of {where} doesn't hold under {'its' if key else 'any trusted'} key")
    # 3. By someone we trust. Naming a key earns it nothing.
    if key and key not in trusted:
        raise Fault("key_trust", f"{where} is signed by {key}, which is not a trusted key")


class Runs:
    """Follows each run from its `open` envelope to its `seal`."""

    def __init__(self) -> None:
        self.open: dict[str, tuple[int, str]] = {}
        self.seen = False
        self._cohorts: dict[str, tuple[int, set[str]]] = {}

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
        if own["kind"] == "seal":
            del self.open[own["run"]]
        if cohort := own.get("cohort"):
            self._cohorts.setdefault(cohort["id"], (cohort["size"], set()))[1].add(cohort["member"])

    def check_sealed(self) -> None:
        for run, (length, _) in self.open.items():
            raise Fault("seals", f"run {run} has no seal after its {length} envelopes: cut short, or still running")

    def check_cohorts(self) -> None:
        """Runs that were planned together, such as an eval's samples, are all there."""
        for cohort, (size, members) in self._cohorts.items():
            if len(members) < size:
                raise Fault("seals", f"eval {cohort} is cut short: {len(members)} of its {size} samples are here")


def verify_chain(envelopes: Iterable[Json], trusted: Set[str]) -> Report:
    """A whole trace, in the order of its store."""
    report, runs, head = Report(), Runs(), GENESIS
    with report.checking("hashes", "signatures", "key_trust"):
        try:
            for envelope in envelopes:
                check_envelope(envelope, trusted)
                report.envelopes += 1
                if (envelope["integrity"]["previous"], envelope["subject"]["turn_index"]) != (head, report.envelopes):
                    raise Fault("hashes", f"{describe(envelope)} doesn't follow envelope {report.envelopes - 1}")
                head = envelope["integrity"]["current"]
                runs.follow(envelope)
        except StoreError as error:
            raise Fault("hashes", str(error)) from error
        if not report.envelopes:
            raise Fault("hashes", "the chain is empty")
    if report.verified and runs.seen:
        with report.checking("seals"):
            runs.check_sealed()
            runs.check_cohorts()
    return report
