"""The gate's five tools, for any host. Their docstrings are what the model reads."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from typing import Literal

from harness.errors import HarnessError
from harness.gate.claims import MESSAGE_LIMIT, Claim, FileChanged
from harness.gate.gate import Gate
from harness.governor import Governor
from harness.values import Json

READ_ONLY = ("verify_chain_integrity", "query_audit_history")
NAMES = ("verify_claim", "verify_paths", "session_report", *READ_ONLY)
ROW_LIMIT = 200


class Tools:
    def __init__(
        self, gate: Gate, trace_id: str, read: Callable[[], None], run: Callable[[], AbstractContextManager[Governor]]
    ) -> None:
        """`read` brings the gate's ledger up to date, and `run` gives the run that a verdict is recorded in."""
        self._gate, self._trace_id, self._read, self._run = gate, trace_id, read, run

    def verify_claim(self, claim: str) -> Json:
        """Check what you are about to report against the signed record of your calls and the files as they are now.

        It finds statements that tests pass or that files were changed. The verdict is pass, regenerate (evidence is
        missing or out of date) or reject (the evidence says otherwise), with what to do next.

        Args:
            claim: Your report, as you would give it to the user.
        """
        if not 0 < len(claim.strip()) <= MESSAGE_LIMIT:
            raise HarnessError(f"Give the report to check as `claim`, in 1 to {MESSAGE_LIMIT:,} characters.")
        return self._rule("verify_claim", claim)

    def verify_paths(self, paths: list[str]) -> Json:
        """Check that each of these files has changed since the conversation began, and list the others that have.

        Args:
            paths: The files or folders that you changed, created or deleted.
        """
        if not 0 < len(paths) <= ROW_LIMIT or not all(0 < len(path.strip()) < 4096 for path in paths):
            raise HarnessError(f"Give 1 to {ROW_LIMIT} file names as `paths`, none of them empty.")
        claims = [FileChanged(path, path.strip().replace("\\", "/"), exact=True) for path in dict.fromkeys(paths)]
        return self._rule("verify_paths", "\n".join(claim.path for claim in claims), [*claims])

    def session_report(self) -> Json:
        """What the record shows of this conversation: changed files, commits, test runs, refused calls and verdicts."""
        with self._run() as governor:
            self._read()
            judge, ledger = self._gate.judges()[0], self._gate.ledger
            if ledger.fault:
                raise HarnessError(f"The signed record doesn't verify: {ledger.fault}.")
            calls = [entry for entry in ledger.entries if entry.tool and entry.kind != "release"]
            compared = judge.baseline is not None and judge.now is not None
            report: Json = {
                "trace_id": self._trace_id,
                "envelopes": len(ledger.entries),
                "calls": dict(Counter(entry.decision for entry in calls)),
                "changed_files": dict(list(judge.changes.items())[:ROW_LIMIT]) if compared else None,
                "changed_count": len(judge.changes) if compared else None,
                "commits": judge.files.commits(judge.baseline.head) if judge.baseline else None,
                "weakened": [each.text for each in judge.weakened[:ROW_LIMIT]] if compared else None,
                "test_runs": [
                    {
                        **run.entry.reference,
                        "command": run.entry.arguments or run.entry.tool,
                        "result": run.facts["result"],
                        "why": run.facts["why"],
                        "current": judge.is_fresh(run),
                    }
                    for run in ledger.runs[-20:]
                ],
                "verdicts": dict(Counter(ledger.verdicts)),
            }
            governor.record("report", "Session report given.", facts={"report": report})
        return self._hidden(report)

    def verify_chain_integrity(self) -> Json:
        """Check the hashes, links and signatures of this conversation's record so far."""
        self._gate.ledger.forget()
        self._read()
        ledger = self._gate.ledger
        fault = ledger.fault or (None if ledger.entries else "nothing is recorded yet")
        return {
            "trace_id": self._trace_id,
            "verified": fault is None,
            "fault": fault,
            "envelopes": len(ledger.entries),
            "head": ledger.entries[-1].hash if ledger.entries else None,
            "not_checked": ["seals"],
        }

    def query_audit_history(
        self, tool: str = "*", decision: Literal["any", "release", "block", "defer", "redact"] = "any", limit: int = 20
    ) -> Json:
        """List the latest verified envelopes of this conversation, oldest first.

        Args:
            tool: Only calls of the tools that match this glob.
            decision: Only envelopes with this decision.
            limit: How many, from 1 to 200.
        """
        if not 0 < limit <= ROW_LIMIT:
            raise HarnessError(f"`limit` must be from 1 to {ROW_LIMIT}.")
        self._read()
        ledger = self._gate.ledger
        found = [e for e in ledger.entries if fnmatchcase(e.tool or "", tool) and decision in ("any", e.decision)]
        rows = [entry._asdict() for entry in found[-limit:]]
        return {"trace_id": self._trace_id, "matching": len(found), "envelopes": rows, "fault": ledger.fault}

    def _rule(self, source: str, message: str, claims: list[Claim] | None = None) -> Json:
        with self._run() as governor:
            self._read()
            verdict = self._gate.rule(governor, source, message, claims)
            return self._hidden({**verdict.as_json(), "envelope": governor.run.last_hash})

    def _hidden(self, answer: Json) -> Json:
        hidden: Json = self._gate.policy.redactor.redact(answer)[0]
        return hidden
