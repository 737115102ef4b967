"""What one recorded command line shows about the tests.

Theory of operation. Two things can speak for a run. The line's exit status does, if the line is built so that status 0
can only be the runner's. Otherwise the runner's summary does, if a failure would have been seen in the output and
nothing else on the line could have printed it. A failure that is seen always counts. A run belongs to the files as they
were before the line, after it, or neither, by where the line's other commands stand.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from harness.gate.runners import Kind, Runner, recognise
from harness.gate.summaries import FORMATS, Summary, read_summary
from harness.gate.tree import Files, Tree, inside
from harness.policy import Call, Policy, arguments
from harness.policy.labels import select_whole
from harness.policy.shell import Command, parse
from harness.values import Json

Result = Literal["passed", "failed", "empty", "unknown"]

_TEST_TOOLS = ("run_tests", "*/run_tests")
_READERS = {"cat", "head", "tail", "tee", "grep", "egrep", "less", "more"}
_HARMLESS = re.compile(
    r"(?:|cd|pushd|popd|export|unset|set|source|\.|echo|printf|true|false|:|exit|wait|sleep|pwd|ls|wc|date|which|test|\["
    r"|git (?:--no-pager )?(?:status|diff|log|show|add|commit|push|branch|rev-parse|ls-files|grep|blame)"
    r"|mypy|pyright|flake8|pylint|tsc|eslint|cmake"
    r"|ruff check|.* --check|cargo (?:build|check|clippy)|go (?:vet|build)|coverage (?:report|xml|html)"
    r"|(?:npm|pnpm|yarn)(?: run)? (?:lint|build|typecheck))(?: |$)(?!.*--(?:fix|write))"
)
_LOOKS = re.compile(r"(?:rg|tree|stat|diff|cut|sed(?!.* -i) -n [\d,$]+p|find(?!.* -(?:delete|exec|ok|fprint)))(?: |$)")
_QUIET = re.compile(r"(?:cp|mv|rm|mkdir|touch|chmod|ln|sed -i\S*|ruff|black|cargo fmt|gofmt|git stash)(?: |$)")
_LIKE_A_SUMMARY = re.compile(
    r"(?:\d|%\w|\$\w+) pass|\bpass (?:\d|%)|Ran \S+ test|test result:|Tests(?: run)?:|\bok\s*\\t"
)
_NOT_STARTED = re.compile(
    r"(?:command|: ) ?not found$|No module named \w+$|Missing script|No rule to make target", re.M
)
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|go|rs|java|kt|scala|rb|cs|php|swift|exs?|[ch](?:pp)?|cc|sh|sql|toml)$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?)/")


@dataclass
class Plan:
    """A command line that runs tests, before it has run."""

    root: str
    runners: list[Runner] = field(default_factory=list)
    folders: list[str | None] = field(default_factory=list)
    """Where each runs, from the project's root. None is outside it, or not known."""
    commands: Sequence[Command] = ()
    places: list[int] = field(default_factory=list)
    """Which of `commands` the runners are."""
    background: bool = False
    opaque: bool = False

    def record(self, output: str, succeeded: bool | None, before: Tree | None, after: Tree | None) -> Json:
        """What is signed about the run. `succeeded` is the line's exit status, where the host knows it."""
        summary = read_summary(output)
        result, why = self._judge(summary, output, succeeded)
        trees, unsettled = self._trees(before, after)
        if result == "passed" and unsettled:
            result, why = "unknown", unsettled
        return {
            "result": result,
            "why": why,
            "passed": summary.passed if summary.counted and summary.formats else None,
            "failed": summary.failed,
            "trees": trees,
            "selections": [
                {
                    "runner": runner.name,
                    "wraps": runner.kind.wraps,
                    "folder": folder,
                    "targets": self._targets(runner, folder or "."),
                    "filters": list(runner.filters),
                }
                for runner, folder in zip(self.runners, self.folders, strict=True)
            ],
        }

    def _judge(self, summary: Summary, output: str, succeeded: bool | None) -> tuple[Result, str]:
        own = [self.commands[at] for at in self.places]
        if self.background or any(self._pipeline(at)[-1].after == "&" for at in self.places):
            return "unknown", "it ran in the background, so its result wasn't recorded"
        if None in self.folders:
            return "unknown", "it ran outside the project, or in a folder known only at run time"
        if any(runner.hollow for runner in self.runners):
            return "empty", "that command runs no test"
        decisive = bool(own) and all(command.vouched for command in own) and not self.opaque
        # Tests of a test tool print failures of their own; a direct runner's status settles that.
        settled = decisive and succeeded and summary.passed and all(each.name == "pytest" for each in self.runners)
        if (summary.failed or summary.broken) and not settled:
            return "failed", f"{summary.failed} failed" if summary.failed else "its output shows a failure"
        if not summary.formats and succeeded is not True and _NOT_STARTED.search(output):
            return "unknown", "the runner didn't start"
        if not summary.passed and (summary.formats or summary.nothing):
            return "empty", "its output shows no test that ran and passed"
        others = [command for at, command in enumerate(self.commands) if at not in self.places]
        if any("function" in each.within or (_prints(each) and _spells_a_summary(each)) for each in others):
            return "unknown", "the command line itself spells out a summary, or defines a function"
        if decisive and succeeded is False and self.places[-1] == len(self.commands) - 1:
            alone = not summary.passed and all(_is_harmless(each) for each in others)
            return "failed" if alone else "unknown", "it exited with an error"
        if decisive and succeeded and all(runner.kind.status_suffices for runner in self.runners):
            return "passed", f"{summary.passed} passed" if summary.passed and summary.counted else "it exited with 0"
        if len(summary.formats) < len(self.runners):
            hidden = "" if decisive and succeeded else "its exit status is hidden or unknown, and "
            return "unknown", f"{hidden}its output has no summary"
        if doubt := self._doubt(summary, output, bool(decisive and succeeded)):
            return "unknown", doubt
        return "passed", f"{summary.passed} passed" if summary.counted else "every package passed"

    def _doubt(self, summary: Summary, output: str, exited_well: bool) -> str | None:
        """Why a summary that shows success may not be the runner's whole summary."""
        if summary.headless and not exited_well:
            return "its exit status is hidden, and the start of its summary is cut off"
        logs, shown, piped = set[str](), set[str](), set(self.places)
        for at in self.places:
            pipeline = self._pipeline(at)
            piped.update(range(at, at + len(pipeline)))
            logs.update(word for each in pipeline if each.program == "tee" for word in each.argv[1:])
            if not exited_well and (pipeline[0].before == "||" or "substitution" in pipeline[0].within):
                return "its exit status is hidden, and the summary may not be its own"
            wrapped = {word.text for wrapper in pipeline[0].wrappers for word in wrapper[:1]}
            if not exited_well and "timeout" in wrapped and {"cargo", "go"} & set(summary.formats):
                return "its exit status is hidden, and it may have been stopped part of the way"
        diverted = {file for at in piped for file in _written(self.commands[at], stdout=True)}
        strangers = self.opaque
        for at, command in enumerate(self.commands):
            if at in self.places or (at not in piped and not _prints(command)):
                continue
            if command.program in _READERS:
                files = _operands(command)
                shown.update(files)
                if not files <= logs | diverted or "/dev/null" in files or (not files and command.before != "|"):
                    return f"the summary may come from `{command.program}`, not from the runner"
                if not exited_well and not _shows_failures(command, summary, output):
                    return f"its exit status is hidden, and `{command.program}` could have dropped a failure"
            elif at in piped and not exited_well:
                return f"its exit status is hidden, and `{command.program}` could have changed its output"
            elif command.program in ("false", "exit") and at < self.places[-1]:
                return "it may not have run"
            else:
                strangers |= not _is_harmless(command) and not _QUIET.match(_line(command))
        replaced = shown and any(at > self.places[0] for at in self.changers)
        if not diverted <= shown or replaced or (strangers and len(summary.formats) != len(self.runners)):
            return "the summary may come from another command on the line"
        return None

    def _pipeline(self, at: int) -> Sequence[Command]:
        end = at
        while self.commands[end].after == "|" and end + 1 < len(self.commands):
            end += 1
        return self.commands[at : end + 1]

    @property
    def changers(self) -> list[int]:
        """Which other commands may change files."""
        piped = {at + step for at in self.places for step in range(len(self._pipeline(at)))}
        return [at for at, each in enumerate(self.commands) if at not in piped and _may_change_files(each)]

    def _trees(self, before: Tree | None, after: Tree | None) -> tuple[list[str] | None, str | None]:
        """The fingerprints of the files that the tests ran on, and why there are none."""
        changers = self.changers
        earlier = any(at < self.places[-1] for at in changers)
        later = any(at > self.places[0] for at in changers)
        if earlier and later:
            return [], "other commands on the line may have changed files both before and after it"
        if before is None or after is None:
            return ([], "a later command on the line may have changed files") if later else (None, None)
        if earlier or later:
            return [(after if earlier else before).fingerprint], None
        if moved := next(filter(_SOURCE.search, after.changes_since(before)), None):
            return [], f"{moved} changed while it ran"
        return sorted({before.fingerprint, after.fingerprint}), None

    def _targets(self, runner: Runner, folder: str) -> list[str]:
        if not runner.targets:
            return [folder] if _TEST_FOLDER.search(folder) else []
        return [inside(self.root, posixpath.join(folder, each)) or each for each in runner.targets[:100]]


def plan_run(policy: Policy, call: Call, files: Files, lines: Sequence[str] = ()) -> Plan | None:
    """None unless `call` runs tests. Its shell `lines` are by default those that the policy labels."""
    claims = policy.file.claims
    if any(fnmatchcase(call.tool, glob) for glob in (*_TEST_TOOLS, *claims.test_tools)):
        chosen = tuple(str(value) for value in call.arguments.values() if isinstance(value, str | list) and value)
        return Plan(files.root, [Runner(call.tool, Kind(call.tool, wraps=True), filters=chosen)], ["."])
    lines = lines or shell_lines(call, policy.facts(call).shell)
    if not lines:
        return None
    script = parse("\n".join(lines))
    background = call.arguments.get("run_in_background") in (True, "true")
    plan = Plan(files.root, commands=script.commands, background=background, opaque=bool(script.opaque))
    given = call.arguments.get(policy.facts(call).folder or "")
    start = posixpath.join(call.cwd or files.folder, given if isinstance(given, str) else ".")
    for at, command in enumerate(script.commands):
        starts = [each and posixpath.join(start, posixpath.expanduser(each)) for each in command.folders]
        near = starts[-1] or files.folder
        options = [
            word for each in command.assignments if "_ADDOPTS=" in each for word in each.partition("=")[2].split()
        ]
        argv = [*command.argv, *options] if command.words else []
        if command.wrappers and re.match(r"test(?::|$)", command.program):  # `hatch run test` names a task.
            argv = [*(word.text for word in command.wrappers[-1]), *argv]
        runner = recognise(argv, claims.test_commands, partial(_text_near, files, near))
        if runner:
            places = [each and files.locate(posixpath.join(each, runner.folder)) for each in starts]
            reached = [files.locate(posixpath.join(near, runner.folder, each)) for each in runner.targets]
            plan.runners.append(runner)
            plan.places.append(at)
            plan.folders.append(None if None in places + reached else places[-1])
    return plan if plan.runners else None


def shell_lines(call: Call, labels: Sequence[str]) -> list[str]:
    found = ((label, value) for label in labels for _, value in select_whole(call.arguments, [label]))
    lines = (line for label, value in found for line in arguments.shell_lines(value, each=label.endswith("]")))
    return [line for line in lines if isinstance(line, str)]


def may_change_files(lines: Sequence[str], plan: Plan | None) -> bool:
    """Whether a call that isn't read-only, with these shell lines, does more than look around and run tests."""
    if plan:
        return bool(plan.changers)
    script = parse("\n".join(lines))
    return not lines or bool(script.opaque) or any(map(_may_change_files, script.commands))


def _text_near(files: Files, folder: str, name: str) -> str:
    return files.text(posixpath.join(folder, name))


def _line(command: Command) -> str:
    return re.sub(r"^python[\d.]* -m ", "", " ".join([command.program, *command.argv[1:]]))


def _is_harmless(command: Command) -> bool:
    return _HARMLESS.match(_line(command)) is not None


def _written(command: Command, stdout: bool = False) -> list[str]:
    writes = (each for each in command.redirects if each.access == "write")
    return [each.target.text for each in writes if not (stdout and each.op.startswith("2"))]


def _prints(command: Command) -> bool:
    return not _written(command, stdout=True)


def _may_change_files(command: Command) -> bool:
    reads_only = _is_harmless(command) or command.program in _READERS - {"tee"} or _LOOKS.match(_line(command))
    return not reads_only or any(not file.startswith("/dev/") for file in _written(command))


def _spells_a_summary(command: Command) -> bool:
    text = " ".join([*command.argv, *command.assignments, *(each.target.text for each in command.redirects)])
    return command.program not in ("git", "grep", "egrep") and _LIKE_A_SUMMARY.search(text) is not None


def _operands(reader: Command) -> set[str]:
    """The files that it prints."""
    words = [word for word in reader.argv[1:] if not re.fullmatch(r"-.*|\+?\d+", word)]
    given = {each.target.text for each in reader.redirects if each.op.lstrip("0").startswith("<")}
    return given | set([] if reader.program == "tee" else words[1:] if "grep" in reader.program else words)


def _shows_failures(reader: Command, summary: Summary, output: str) -> bool:
    """Whether the summary of a failed run would have come through."""
    options = "".join(word[1:] for word in reader.argv[1:] if re.fullmatch(r"-[a-zA-Z]\w*", word))
    if reader.program in ("head", "tail"):
        limit = int((re.findall(r"\d{1,9}", " ".join(w for w in reader.argv if "." not in w)) or [10])[0])
        if "c" in options or not limit or any(word.startswith("--bytes") for word in reader.argv):
            return False
        return reader.program == "tail" or summary.formats == ["pytest"] or len(output.splitlines()) < limit
    if "grep" not in reader.program:
        return True
    if set(options) & set("ocqlLmxwf") or any(re.match(r"--(?!color|line-buffered)", word) for word in reader.argv):
        return False
    pattern = next((word for word in reader.argv[1:] if not re.fullmatch(r"-.*|\d+", word)), "")
    choices = [choice.strip("^()\\") for choice in re.split(r"\\?\|", pattern)]
    fold = str.lower if "i" in options else str

    def passes(failure: str) -> bool:
        matched = any(fold(choice) in fold(failure) for choice in choices if choice != "$")
        plain = all(re.fullmatch(r"[\w :$-]*", choice) for choice in choices)
        return plain and not matched if "v" in options else matched

    return all(passes(FORMATS[name].failure) for name in summary.formats)
