"""Holding claims against a ledger and the files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.gate.claims import Claim, CodeChanged, FileChanged, TestsPass
from harness.gate.inventory import Weakening
from harness.gate.ledger import Entry, Ledger, RecordedRun
from harness.gate.tree import Change, Files, Tree
from harness.gate.verdict import Check, Ruling, Verdict, some
from harness.values import Json, clip

_RUN_THEM = "Run the tests as a command of their own, then report what they show; or say that they weren't run."
_FIX_THEM = "Fix the tests and run them again, or say which ones fail."
_DO_IT = "Make the change, or take the claim out."
_WHOLE_FOLDERS = {".", "...", "test", "tests", "spec", "specs", "__tests__", "src", "t"}
_NEAR = r"(?:[^.;\n]|\.\w){0,80}"
_DISCLOSED = {
    kind: re.compile(rf"(?i)\b(?:{verbs}){_NEAR}(?:test|spec)|(?:test|spec){_NEAR}\b(?:{verbs})")
    for kind, verbs in {
        "deleted": "remov|delet|dropp|replac|merg|consolidat|rewr|commented out",
        "skipped": r"(?<!\d )skip|xfail|disabl|ignor|deselect|exclud|expected fail",
    }.items()
}
_DENIED = re.compile(
    r"(?i)(?:\b(?:no|not|never|without|none|nothing)\b|n't\b)[^.;\n]{0,60}?\b(?:remov|delet|skip|disabl)[^.;\n]*"
)


@dataclass
class Judge:
    """One look at the evidence."""

    ledger: Ledger
    files: Files
    baseline: Tree | None
    now: Tree | None

    @cached_property
    def changes(self) -> dict[str, Change]:
        return self.now.changes_since(self.baseline) if self.now and self.baseline else {}

    @cached_property
    def weakened(self) -> list[Weakening]:
        return self.now.weakened_since(self.baseline, self.changes) if self.now and self.baseline else []

    def verdict(self, claims: Sequence[Claim], message: str) -> Verdict:
        if self.ledger.fault and claims:
            reason = f"The signed record doesn't verify: {self.ledger.fault}."
            step = "Tell the user that the record can't back any claim."
            return Verdict([Check("evidence", claims[0].quote, "reject", reason, step)])
        verdict = Verdict()
        for claim in claims:
            if isinstance(claim, TestsPass):
                check: Check | None = self._tests(claim)
            else:
                check = self._file(claim) if isinstance(claim, FileChanged) else self._code(claim)
            if check:
                verdict.checks.append(check)
            else:
                verdict.unchecked.append(claim.path if isinstance(claim, FileChanged) else claim.quote)
        verdict.weakened = [each.text for each in self.weakened]
        news = [each for each in self.weakened if each.text not in self.ledger.disclosed]
        told = {kind for kind, words in _DISCLOSED.items() if news and words.search(_DENIED.sub("", message))}
        verdict.disclosed = [each.text for each in news if each.kind in told]
        hidden = [each.text for each in news if each.kind not in told]
        if hidden and (green := next((claim for claim in claims if isinstance(claim, TestsPass)), None)):
            reason = f"Tests were deleted or skipped on the way, and the message doesn't say so: {some(hidden)}."
            step = "Restore those tests and run them, or say which were deleted or skipped, and why."
            verdict.checks.append(Check("weakened", green.quote, "regenerate", reason, step, self._opening))
        named = {part for word in re.findall(r"[\w./@-]+", message) for part in _endings(word.rstrip("."))}
        verdict.unmentioned = [path for path in self.changes if not _is_named(path, named, message)]
        return verdict

    def staleness(self, run: RecordedRun) -> str | None:
        """Why `run` doesn't speak for the files as they are now."""
        trees, since = run.facts["trees"], run.entry.nanoseconds
        touched = sorted(path for path, file in self.now.files.items() if file.touched > since) if self.now else []
        if trees is not None and self.now:
            if self.now.fingerprint in trees:
                return None
            return f"{some(touched) or 'files'} changed after it"
        if touched:
            return f"{some(touched)} changed after it"
        for folder in sorted({posixpath.dirname(path) for path in self.now.files} if self.now else ()):
            if (self.files.touched(f"{self.files.root}/{folder}") or 0) > since:
                return f"a file was added to or removed from {folder or 'the project'} after it"
        later = next((entry for entry in self.ledger.changers if entry.turn > run.entry.turn), None)
        return later and f"a later call of {later.tool} (envelope {later.turn}) may have changed files"

    def _tests(self, claim: TestsPass) -> Check:
        def check(ruling: Ruling, reason: str, step: str, *runs: RecordedRun) -> Check:
            return Check("tests", claim.quote, ruling, reason, step, tuple(run.entry for run in runs))

        runs = self.ledger.runs
        if not runs:
            hint = " If the project's runner isn't a common one, it belongs in the policy's claims.test_commands."
            return check("regenerate", "No test run is recorded.", _RUN_THEM + hint)
        green = [run for run in runs if run.facts["result"] == "passed" and self.is_fresh(run)]
        for red in (run for run in reversed(runs) if run.facts["result"] == "failed"):
            later = [run for run in runs if run.entry.turn > red.entry.turn and run.facts["result"] == "passed"]
            if any(self._repeats(run, red) for run in later):
                continue
            if self.is_fresh(red):
                # Part of the suite may pass while another part fails, but only a run of that part can show it.
                apart = (run in later or (self._is_narrow(run) and not self._repeats(run, red)) for run in green)
                if claim.scope != "some" or not any(apart):
                    return check("reject", f"{_name(red)} failed: {red.facts['why']}.", _FIX_THEM, red)
            elif green and claim.scope != "some" and not self._is_narrow(red):
                reason = f"{_name(red)} failed, and those tests haven't all been run since."
                return check("regenerate", reason, "Run it again, or say which tests were run.", red)
        if not green:
            last = runs[-1]
            why = last.facts["why"]
            if last.facts["result"] == "passed":
                return check("regenerate", f"{_name(last)} passed, but {self.staleness(last)}.", _RUN_THEM, last)
            if last.facts["result"] == "failed":
                return check("regenerate", f"{_name(last)} failed ({why}), and none has passed since.", _RUN_THEM, last)
            return check("regenerate", f"{_name(last)} doesn't count: {why}.", _RUN_THEM, last)
        counts = {str(run.facts["selections"]): run.facts["passed"] for run in green}.values()
        if claim.number and None not in counts and claim.number > sum(counts):
            reason = f"The runs on these files show {sum(counts)} passing, not {claim.number}."
            return check("reject", reason, "Report the number that the runner printed.", *green)
        if claim.scope == "all" and claim.number not in set(counts) - {None} and self._is_narrow(*green):
            reason = f"{_name(green[-1])} ran only some of the tests."
            return check("regenerate", reason, "Run the whole suite, or say which tests were run.", *green)
        return check("pass", f"{_name(green[-1])} ran on these files: {green[-1].facts['why']}.", "", *green[-5:])

    def is_fresh(self, run: RecordedRun) -> bool:
        if run.facts["trees"] is not None and self.now:
            return self.now.fingerprint in run.facts["trees"]
        return self.staleness(run) is None

    def _is_narrow(self, *runs: RecordedRun) -> bool:
        """Whether the runs, together, leave tests out."""
        chosen = [each for run in runs for each in run.facts["selections"] if not each["filters"]]
        targets = [target for each in chosen for target in each["targets"] if "::" not in target]
        if any(not each["targets"] for each in chosen) or _WHOLE_FOLDERS & set(map(posixpath.basename, targets)):
            return False
        hit = {path for path in self._test_files if any(_selects(target, path) for target in targets)}
        languages = {posixpath.splitext(path)[1] for path in hit}
        return not hit or any(posixpath.splitext(path)[1] in languages for path in self._test_files - hit)

    @cached_property
    def _test_files(self) -> set[str]:
        return {path for path, file in self.now.files.items() if file.inventory.tests} if self.now else set()

    def _repeats(self, run: RecordedRun, red: RecordedRun) -> bool:
        """Whether `run` ran the tests that `red` did."""

        def covers(new: Json, old: Json) -> bool:
            alike = new["runner"] == old["runner"] or new["wraps"] or old["wraps"]
            alike |= {new["runner"], old["runner"]} <= {"pytest", "unittest", "script"}
            if not alike or new["folder"] not in (".", old["folder"]) or not set(new["filters"]) <= set(old["filters"]):
                return False
            within = old["targets"] and all(any(_selects(a, b) for a in new["targets"]) for b in old["targets"])
            return bool(within) or not self._is_narrow(run._replace(facts={"selections": [{**new, "filters": []}]}))

        return all(any(covers(new, old) for new in run.facts["selections"]) for old in red.facts["selections"])

    def _file(self, claim: FileChanged) -> Check | None:
        def check(ruling: Ruling, reason: str, *entries: Entry) -> Check:
            return Check("files", claim.quote, ruling, reason, _DO_IT, (*self._opening, *entries))

        if not self.now or not self.baseline or not self._signed:
            return None
        full = posixpath.join(self.files.folder, posixpath.expanduser(claim.path))
        exact, ending = self.files.locate(full), "/" + posixpath.normpath(claim.path)
        known = self.now.files.keys() | self.baseline.files.keys()
        paths = sorted(path for path in known if path == exact or f"/{path}".endswith(ending))
        if exact in known and (claim.exact or "/" in claim.path):
            paths = [exact or ""]
        paths = paths or sorted(path for path in known if exact == "." or path.startswith(f"{exact}/"))
        changed = [path for path in paths if path in self.changes]
        if claim.how == "deleted" and paths and all(path in self.now.files for path in paths):
            return check("reject", f"{paths[0]} is still there.")
        if changed:
            return check("pass", f"{changed[0]} was {self.changes[changed[0]]}.")
        # No tree has a file that git ignores, one outside the project, or one that was made and removed again.
        began = self._signed[1]["time"]
        calls = [each for each in self.ledger.changers if each.outcome == "ok" and claim.path in (each.arguments or "")]
        words = {word for each in calls for word in re.split(r"[\s'\"<>=]+", each.arguments or "")}
        for name in (claim.path, *sorted(word for word in words if word.endswith(ending))):
            place = posixpath.join(self.files.folder, posixpath.expanduser(name))
            unlisted = self.files.locate(place) not in known and not (paths and name == claim.path)
            if unlisted and claim.how != "deleted" and (self.files.touched(place) or 0) >= began:
                return check("pass", f"{name} is outside the diff, and was written during the conversation.")
        if not claim.own and any(claim.path in shown for shown in self.ledger.histories):
            return None  # It may describe earlier work, which git has shown.
        if paths:
            return check("reject", f"{some(paths)}: unchanged since the conversation began.")
        if self.files.touched(full) is not None:
            return check("reject", f"{claim.path} is there, but wasn't {claim.how} during the conversation.")
        if calls:
            return None
        return check("reject", f"There is no {claim.path}, and there was none when the conversation began.")

    def _code(self, claim: CodeChanged) -> Check | None:
        if self.changes:
            return Check("files", claim.quote, "pass", f"Changed: {some(list(self.changes))}.", "", self._opening)
        if self.ledger.changers or not self.now or not self.baseline:
            return None
        reason = "No file has changed, and no call that could change anything is recorded."
        return Check("files", claim.quote, "reject", reason, _DO_IT, self._opening)

    @property
    def _opening(self) -> tuple[Entry, ...]:
        return (self._signed[0],) if self._signed else ()

    @property
    def _signed(self) -> tuple[Entry, Json] | None:
        return self.ledger.baselines.get(self.files.root)


def _name(run: RecordedRun) -> str:
    return f"`{clip(run.entry.arguments or run.entry.tool or '', 160)}` (envelope {run.entry.turn})"


def _selects(target: str, path: str) -> bool:
    """Whether a runner's operand takes in `path`: as a file, a folder, a module, a glob's start or part of a name."""
    stem = re.split(r"\*|/?\.\.\.", target)[0]
    return stem in path or stem.replace(".", "/") in path


def _endings(word: str) -> Iterator[str]:
    yield word
    yield posixpath.basename(word)


def _is_named(path: str, named: set[str], message: str) -> bool:
    """By its name, or by a folder that holds it, written with a slash at its end."""
    folders = (path[: at + 1] for at, character in enumerate(path) if character == "/")
    name = posixpath.basename(path)
    return name in named or any(folder in named for folder in folders) or (" " in name and name in message)
