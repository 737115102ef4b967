"""Reading the summary that a test runner prints."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple


class Format(NamedTuple):
    line: str
    """A whole line of the summary, without its margins."""
    failure: str
    """How a failed run shows in it, to tell whether a `grep` would have let that through."""


_TALLY = r"\d+ [a-z]+(?: [a-z]+)?"
FORMATS = {
    "pytest": Format(
        rf"(?:=+ )?(?:no tests (?:ran|collected)|(?:\d+/)?{_TALLY}(?:, {_TALLY})*)(?: \(\d+ deselected\))?"
        r" in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?",
        "=== 1 failed, 1 passed in 0.10s ===",
    ),
    "unittest": Format(r"Ran \d+ tests? in [\d.]+s", "FAILED (failures=1)"),
    "node": Format(r"[#\N{INFORMATION SOURCE}] (?:pass|fail|cancelled) \d+", "# fail 1"),
    "jest": Format(rf"Tests: +{_TALLY}(?:, {_TALLY})*", "Test Suites: 1 failed, 1 total\nTests: 1 failed, 1 passed"),
    "vitest": Format(r"Tests +(?:no tests|\d+ \w+(?: \| \d+ \w+)* \(\d+\))", "Test Files 1 failed\nTests  1 failed"),
    "mocha": Format(r"\d+ passing \([\d.]+m?s?\)|\d+ failing", "1 failing"),
    "cargo": Format(
        r"test result: (?:ok|FAILED)\. \d+ passed; \d+ failed;.*", "test result: FAILED. 1 passed; 1 failed"
    ),
    "nextest": Format(r"Summary \[ *[\d.]+s\] [\d/]+ tests? run: .*", "Summary 2 tests run: 1 passed, 1 failed"),
    "go": Format(r"(?:ok|\?) +\t\S+\t.*", "FAIL"),
    "ctest": Format(
        r"\d+% tests passed(?:, \d+ tests? failed)? out of \d+", "50% tests passed, 1 tests failed out of 2"
    ),
    "prove": Format(r"Files=\d+, Tests=\d+, .*", "Result: FAIL"),
    "maven": Format(
        r"(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?",
        "[ERROR] Tests run: 2, Failures: 1, Errors: 0",
    ),
    "dotnet": Format(r"(?:Passed|Failed)! +- Failed: +\d+, Passed: +\d+,.*", "Failed!  - Failed: 1, Passed: 1"),
    "rspec": Format(
        r"(?:\d+ doctests?, )?\d+ (?:examples?|tests?|runs?|specs?)(?:, \d+ assertions?)?, \d+ failures?\b.*",
        "2 examples, 1 failure",
    ),
    "phpunit": Format(r"OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*", "FAILURES!"),
    "playwright": Format(r"\d+ passed \([\d.]+m?s?\)|\d+ failed", "1 failed"),
    "bun": Format(r"\d+ (?:pass|fail)", "1 fail"),
    "deno": Format(r"(?:ok|FAILED) \| \d+ passed.* \| \d+ failed.*", "FAILED | 1 passed | 1 failed"),
}
_SIGNS = {
    "unittest_end": r"OK(?: \((?:skipped|expected failures)=.*\))?|FAILED \((?:failures|errors|unexpected).*\)",
    "broken": (
        r"FAIL(?:\t.*)?|--- FAIL: .*|Result: FAIL|!+ (?:Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)\b.*"
        r"|Test (?:Suites:|Files) +\d+ failed.*|Errors +\d+ errors?|error: (?:could not compile|\w*test failed)\b.*"
        r"|(?:\[INFO\] )?BUILD FAIL(?:URE|ED).*|g?make(?:\[\d+\])?: (?:\*\*\* .*|.*Error \d+ \(ignored\))"
        r"|npm (?:ERR!|error) (?:Test failed|Lifecycle script).*|FAILED \S+::.*|not ok \d+(?!.*# TODO).*"
    ),
    "nothing": (
        r"No tests? (?:files )?(?:were )?(?:found|executed).*|\[INFO\] (?:No tests to run|Tests are skipped)\."
        r"|g?make: (?:Nothing to be done for .*|.* is up to date\.)|> Task \S*:test (?:NO-SOURCE|SKIPPED)|NO TESTS RAN"
        r"|s+ +\[100%\]"
    ),
    "files": r"Test (?:Suites:|Files) +\d.*",
    "go_case": r"--- (?:PASS|SKIP): .*",
}
_LINE = re.compile(
    "|".join(f"(?P<{name}>{line})" for name, line in ({n: f.line for n, f in FORMATS.items()} | _SIGNS).items())
)
_LONGEST_LINE = 400
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_COUNT_THEN_WORD = re.compile(r"(\d+) (?:tests? (?=failed))?([a-z]+)")
_WORD_THEN_COUNT = re.compile(r"([a-z]+)[:= ] *(\d+)")
_WORD_FIRST = {"node", "maven", "dotnet", "prove", "unittest_end"}
_PASSED = ("passed", "passing", "pass")
_FAILED = ("failed", "failing", "fail", "failure", "failures", "error", "errors", "cancelled")
_TOTAL = ("test", "tests", "run", "runs", "example", "examples", "spec", "specs", "doctest", "doctests")
_NOT_RUN = ("skipped", "skips", "pending", "excluded", "incomplete")
_GIVES_TOTALS = {"unittest", "maven", "prove", "rspec", "phpunit"}
_GIVES_A_LINE_EACH = {"node", "mocha", "playwright", "bun"}


@dataclass
class Summary:
    passed: int = 0
    failed: int = 0
    broken: bool = False
    """Something failed that no count covers, such as a build or the loading of a file."""
    nothing: bool = False
    """The runner said that it had nothing to run."""
    formats: list[str] = field(default_factory=list)
    """The format of each summary."""
    headless: bool = False
    """Jest and Vitest count files that failed to load on the line above the tests, and that line isn't there."""
    counted: bool = True
    """Whether `passed` counts tests. Go counts packages."""


def read_summary(output: str) -> Summary:
    summary, ran, go_cases, files = Summary(), None, [], False
    for raw in _COLOUR.sub("", output).splitlines():
        line = raw.strip()
        if len(line) > _LONGEST_LINE or not (match := _LINE.fullmatch(line)):
            continue
        name = match.lastgroup or ""
        if name in ("broken", "nothing"):
            setattr(summary, name, True)
        elif name == "files":
            files = True
        elif name == "go_case":
            go_cases.append("PASS:" in line)
        elif name == "unittest":
            ran = int(line.split()[1])  # Only the line after it says how they ended.
        elif name == "unittest_end":
            summary.broken |= line.startswith("FAILED")
            if ran is not None:
                counts = _counts(name, line.replace("expected failures", "pending"))
                _add(summary, "unittest", {**counts, "tests": ran})
            ran = None
        elif name == "go":
            summary.counted = False
            tested = line.startswith("ok") and "[no test" not in line and (any(go_cases) or not go_cases)
            _add(summary, name, {"passed": int(tested)})
            go_cases = []
        else:
            summary.headless |= name in ("jest", "vitest") and not files
            _add(summary, name, _counts(name, line))
    return summary


def _counts(name: str, line: str) -> dict[str, int]:
    line = line.lower()
    if name in _WORD_FIRST or (name == "phpunit" and line.startswith("tests")):
        return {word: int(count) for word, count in _WORD_THEN_COUNT.findall(line)}
    counts = {word: int(count) for count, word in _COUNT_THEN_WORD.findall(line.replace("subtests failed", "failed"))}
    if name == "ctest":
        counts["passed"] = int(line.split()[-1]) - counts.get("failed", 0)
    return counts


def _add(summary: Summary, name: str, counts: dict[str, int]) -> None:
    def total(words: tuple[str, ...]) -> int:
        return sum(counts.get(word, 0) for word in words)

    if name not in _GIVES_A_LINE_EACH or not counts.keys().isdisjoint(_PASSED):
        summary.formats.append(name)
    summary.failed += total(_FAILED)
    if name in _GIVES_TOTALS:
        summary.passed += max(0, total(_TOTAL) - total(_FAILED) - total(_NOT_RUN))
    else:
        summary.passed += total(_PASSED)
