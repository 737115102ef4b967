"""The gate of one conversation: what a host calls."""

import os
import time
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from harness.evidence import envelope
from harness.evidence.keys import load_signer, trusted_keys
from harness.gate import tree
from harness.gate.claims import Claim, extract
from harness.gate.judge import Judge
from harness.gate.ledger import Ledger
from harness.gate.runs import Plan, plan_run
from harness.gate.tree import Files, Folder, Tree, worktree_of
from harness.gate.verdict import Ruling, Verdict
from harness.governor import Governor, Ticket
from harness.governor.governor import TEXT_LIMIT
from harness.policy import Action, Finding, Policy
from harness.values import Json, clip, digest

OWN_TOOLS = (
    "verify_claim",
    "verify_paths",
    "session_report",
    "verify_chain_integrity",
    "query_audit_history",
    "submit",
)
_ACTIONS: dict[Ruling, Action] = {"pass": "allow", "regenerate": "ask", "reject": "deny"}
_DECISIONS: dict[Ruling, envelope.Verdict] = {"pass": "release", "regenerate": "defer", "reject": "block"}


class Gate:
    def __init__(self, policy: Policy, files: str | os.PathLike[str] | Files) -> None:
        """`files` is the project's folder."""
        self.policy = policy
        self.files: Files = Folder(files) if isinstance(files, str | os.PathLike) else files
        trusted = trusted_keys() | {load_signer().public}
        self.ledger = Ledger(policy, self.files, trusted, lambda tool: tool.rpartition("/")[2] in OWN_TOOLS)
        self._trees: dict[str, Tree | None] = {}
        self._running: WeakKeyDictionary[Ticket, tuple[Plan, Files, Tree | None]] = WeakKeyDictionary()
        self._worktrees: dict[str, Folder] = {}

    def opening(self, shared: bool = True) -> Json:
        """Facts to sign when a run opens. The first in a trace are the baseline that changes are measured from.

        A `shared` baseline is kept on disk, for the gate's server and for later runs.
        """
        return self._open(self.files, shared)

    def before(self, ticket: Ticket) -> None:
        """A released call is about to run."""
        files = self.files
        if isinstance(files, Folder) and (root := worktree_of(files.root, os.path.realpath(ticket.call.cwd or "."))):
            if root not in self._worktrees:
                ticket.notes.update(self._open(self._worktree(root), shared=True))
            files = self._worktree(root)
        if plan := plan_run(self.policy, ticket.call, files):
            self._running[ticket] = plan, files, files.read()

    def after(self, ticket: Ticket, output: str, succeeded: bool | None) -> None:
        """It has run. `succeeded` says whether its exit status was 0, if the host knows."""
        if running := self._running.pop(ticket, None):
            plan, files, before = running
            facts = plan.record(output, succeeded, before, files.read())
            ticket.notes["test_run"] = self.policy.redactor.redact(facts)[0]

    def check_final(self, governor: Governor, message: str, again: bool = False) -> Verdict:
        """Check and record an agent's last message. With `again`, it isn't sent back whatever the verdict."""
        self.ledger.read_store(governor.run.chain.folder)
        self.ledger.expect(governor.run.last_hash)
        return self.rule(governor, "final", message, send_back=not again)

    def rule(
        self,
        governor: Governor,
        source: str,
        message: str,
        claims: Sequence[Claim] | None = None,
        send_back: bool = False,
    ) -> Verdict:
        """Judge `message` by the ledger as it stands, and record the verdict."""
        shown: str = self.policy.redactor.redact(message)[0]  # Before any cut, which could leave part of a secret.
        claims = extract(shown) if claims is None else claims
        verdicts = [judge.verdict(claims, shown) for judge in self.judges()]
        verdict = next((each for each in verdicts if each.verdict == "pass"), verdicts[0])
        verdict.sent_back = send_back and self.policy.enforcing and verdict.verdict != "pass"
        findings = [Finding("claims", _ACTIONS[each.ruling], each.kind, each.reason) for each in verdict.checks]
        circumstances: Json = {"source": source, "sent_back": verdict.sent_back, "message": digest(message)}
        if source == "final" and not verdict.sent_back and verdict.disclosed:
            circumstances["disclosed"] = verdict.disclosed
        governor.record(
            "claim",
            verdict.text,
            verdict=_DECISIONS[verdict.verdict] if self.policy.enforcing else "release",
            findings=findings,
            text=clip(shown, TEXT_LIMIT),
            facts={"claim": verdict.as_json() | circumstances},
        )
        return verdict

    def judges(self) -> list[Judge]:
        """One for each checkout that the conversation has changed, newest first; or else one for the project."""
        roots = [root for root in reversed(self.ledger.baselines) if worktree_of(self.files.root, root)]
        judges = [self._judge(files) for files in (*map(self._worktree, filter(os.path.isdir, roots)), self.files)]
        return [judge for judge in judges if judge.changes] or judges[-1:]

    def _judge(self, files: Files) -> Judge:
        baseline = None
        if signed := self.ledger.baselines.get(files.root):
            name = signed[1]["manifest"]
            baseline = self._trees[name] = self._trees.get(name) or tree.load(name)
        now = files.read(baseline)
        if baseline and now:
            # A file that git has since been told to ignore wasn't deleted.
            missing = baseline.files.keys() - now.files.keys()
            if ignored := {path for path in missing if files.touched(f"{files.root}/{path}") is not None}:
                baseline = Tree({path: baseline.files[path] for path in baseline.files.keys() - ignored}, baseline.head)
        return Judge(self.ledger, files, baseline, now)

    def _open(self, files: Files, shared: bool) -> Json:
        started, now = time.time_ns(), files.read(tree.latest(files.root) if shared else None)
        if now is None:
            return {}
        name = tree.save(now, files.root) if shared else now.fingerprint
        self._trees[name] = now
        facts = {"root": files.root, "manifest": name, "files": len(now.files), "head": now.head, "time": started}
        return {"tree": facts}

    def _worktree(self, root: str) -> Folder:
        return self._worktrees.setdefault(root, Folder(root))
