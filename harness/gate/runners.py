"""Which commands run tests, and which tests they select."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from harness.gate.inventory import is_test_file, take_inventory
from harness.policy.shell import parse


class Kind(NamedTuple):
    words: str
    """A pattern for the command's leading words."""
    status_suffices: bool = False
    """Exit status 0 counts with no summary: the runner fails when it finds no test, or may print anything."""
    wraps: bool = False
    """It starts another runner, so its own operands select no tests."""


_OPTIONS = r"(?:[-+]\S+ (?:[^-\s]\S* )??){0,8}?"
KINDS = {
    "pytest": Kind(r"py\.?test(?:-[\d.]+)?", status_suffices=True),
    "unittest": Kind(r"unittest(?: discover)?|nose2|(?:manage\.py|django(?:-admin)?) test"),
    "node": Kind(rf"(?:node|tsx) {_OPTIONS}--test"),
    "jest": Kind(rf"jest|react-scripts test|node {_OPTIONS}\S*node_modules/\S*jest(?:\.js)?"),
    "vitest": Kind(r"vitest(?: run)?"),
    "mocha": Kind(r"mocha|jasmine|cypress run"),
    "playwright": Kind(r"playwright test"),
    "bun": Kind(r"bun test"),
    "deno": Kind(r"deno test"),
    "cargo": Kind(rf"cargo {_OPTIONS}(?:test|t|nextest run|llvm-cov)"),
    "go": Kind(r"go test"),
    "ctest": Kind(r"ctest"),
    "prove": Kind(r"prove"),
    "rspec": Kind(r"rspec|(?:rails|mix) test"),
    "phpunit": Kind(r"phpunit"),
    "dotnet": Kind(r"dotnet test", wraps=True),
    "maven": Kind(r"mvnw? (?:\S+ )*?(?:test|verify|package|install)", True, True),
    "gradle": Kind(r"gradlew? (?:\S+ )*?(?:\S*:)?(?:test(?:[A-Z]\w*Test)?|[a-z]+Test|check|build)", True, True),
    "npm": Kind(
        rf"(?:npm|pnpm|yarn(?: workspace \S+)?|bun) {_OPTIONS}(?:run(?:-script)? {_OPTIONS})?(?:test(?:[:_-]\S+)?|t)",
        True,
        True,
    ),
    "make": Kind(r"g?make (?:\S+ )*?(?:check|tests?(?:[_-]\S+)?)", True, True),
    "tox": Kind(r"tox|nox", wraps=True),  # An environment may only lint.
    "task": Kind(
        r"(?:just|task|rake|hatch|pdm|pixi|rye|mise|composer|nx|turbo|ng|(?:php )?artisan|swift|xcodebuild|bazel|meson"
        r"|sbt|dart|flutter|stack|cabal|lein|zig build)(?: run)? test(?::\S+)?|gotestsum|bats|ava|pest",
        True,
        True,
    ),
}
_KIND = re.compile("|".join(f"(?P<{name}>{kind.words})(?= |$)" for name, kind in KINDS.items()))
_LAUNCHER = re.compile(
    r"(?:python|pypy|py)[\d.]*(?: -[WX] \S+| -(?!m)\S+)* (?:-m ?|(?=\S*manage\.py ))|coverage run (?:\S+ )*?-m "
    r"|(?:yarn|pnpm)(?: run)? (?=jest|vitest|mocha|playwright)|(?:pixi|rye) run (?!test)|c8 |nyc "
    r"|cross-env (?:\S+=\S* )*"
)
_INTERPRETER = re.compile(r"(?:python|pypy|py)[\d.]*|node|ruby|perl|(?:ba|z)?sh")
_INSTALLED = re.compile(r"(?:^|/)(?:\.?bin|Scripts)/[^/]+$|^[^/]+$|(?:gradlew|mvnw|manage\.py)$")
_RUNS_NOTHING = re.compile(
    r"--(?:help|version|co|collect-?only|fixtures|markers|setup-(?:only|plan)|list(?:Tests|-tests)?|no-run|dry-run"
    r"|show-?[cC]onfig|show-only|just-print|cache-show|if-present)(?:=.*)?|-h|-V|-list|-D(?:skipTests|maven\.test\.skip).*"
)
_FILTER = re.compile(
    r"-[kmtgR]|-k.+|--(?:deselect|ignore(?:-glob)?|lf|last-failed|sw|stepwise|grep|fgrep|filter|skip|exclude|tests?"
    r"|testNamePattern|test-name-pattern|test-only|testPath\w+|onlyChanged|changed\w*|shard|example|tag|lib|doc|bin)"
    r"(?:=.*)?|-(?:run|skip|short)(?:=.*)?|-Dtest=.*"
)
_TAKES_VALUE = re.compile(
    r"-[cjnoprWIC]|-(?:count|timeout|tags|coverprofile|parallel)|--(?:tb|cov(?:-report|-config|-fail-under)?|config"
    r"|rootdir|maxfail|timeout|durations|color|dist|junit-?xml|basetemp|reporter|test-reporter|require|import|project"
    r"|features|target|package|manifest-path|profile|test-dir|maxWorkers|test-threads|settings|log-level|format|env)"
)
_DOES_NO_WORK = {"", "echo", "printf", "true", ":", "exit", "cat", "cd", "sleep"}
_ELSEWHERE = ("--prefix", "-C", "--cwd", "--dir", "--manifest-path", "--test-dir")


class Runner(NamedTuple):
    name: str
    kind: Kind
    targets: tuple[str, ...] = ()
    """Files, folders or names that it was told to run."""
    filters: tuple[str, ...] = ()
    """Options that leave tests out."""
    folder: str = "."
    """Where an option of its own sends it."""
    hollow: bool = False
    """It runs no test, by its options or by the script that it names."""


def recognise(argv: Sequence[str], extra: Sequence[str], read: Callable[[str], str]) -> Runner | None:
    """The runner that `argv` starts. `extra` is the policy's list, and `read` gives a file near the command."""
    if not argv:
        return None
    for command in extra:
        if (rest := _after(argv, command.split())) is not None:
            return Runner(command, Kind(command, True, True), *_selection(rest))
    words = [posixpath.basename(argv[0]), *(word.replace(" ", "\0") for word in argv[1:200])]
    line = " ".join(words)
    while launcher := _LAUNCHER.match(line):
        line = re.sub(r"^\S*/", "", line[launcher.end() :])
    match = _KIND.match(line)
    if not match or not _INSTALLED.search(argv[0]):
        return _script(argv, extra, read)
    name, rest = match.lastgroup or "", [word.replace("\0", " ") for word in line[match.end() :].split()]
    folder = next((argv[at + 1] for at, word in enumerate(argv[:-1]) if word in _ELSEWHERE), ".")
    folder = posixpath.dirname(folder) if folder.endswith(".toml") else folder
    script = _body(name, match[0].split()[-1], lambda file: read(posixpath.join(folder, file)))
    hollow = any(map(_RUNS_NOTHING.fullmatch, words[1:])) or (script is not None and _does_no_work(script))
    hollow |= (name == "make" and "-n" in words) or (name == "gradle" and " -x test" in line)
    kind, (targets, filters) = KINDS[name], _selection(rest)
    if script and not all(each.vouched or each.program in _DOES_NO_WORK for each in parse(script).commands):
        kind = kind._replace(status_suffices=False)
    selects = not kind.wraps or name == "npm"  # It passes its operands on.
    return Runner(name, kind, targets if selects else (), filters, folder, hollow)


def _after(argv: Sequence[str], globs: Sequence[str]) -> list[str] | None:
    """The words that follow `globs`, if `argv` starts with them."""
    if _INTERPRETER.fullmatch(argv[0]) and not _INTERPRETER.fullmatch(globs[0]):
        argv = argv[1:]
    pairs = zip(argv, globs, strict=False)
    alike = all(fnmatchcase(word.removeprefix("./"), glob.removeprefix("./")) for word, glob in pairs)
    return list(argv[len(globs) :]) if alike and len(argv) >= len(globs) else None


def _selection(words: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    targets, filters, rest = [], [], iter(words)
    for word in rest:
        if _FILTER.fullmatch(word):
            has_value = "=" not in word and not re.fullmatch(
                r"-k.+|--(?:l[fia].*|s[wt].*|doc|\w*[oO]nly.*)|-short", word
            )
            filters.append(f"{word} {next(rest, '')}" if has_value else word)
        elif _TAKES_VALUE.fullmatch(word):
            next(rest, None)
        elif not word.startswith("-"):
            targets.append(word)
    return tuple(targets), tuple(filters)


def _script(argv: Sequence[str], extra: Sequence[str], read: Callable[[str], str]) -> Runner | None:
    """A file that is run by name: one that defines tests, or a shell script that starts a runner."""
    interpreted = _INTERPRETER.fullmatch(posixpath.basename(argv[0]))
    path = next((word for word in argv[1:] if not word.startswith("-")), "") if interpreted else argv[0]
    if "test" not in path.lower() or len(path) > 255 or not (interpreted or "/" in path):
        return None
    if is_test_file(path):
        return Runner("script", Kind(path), (path,)) if take_inventory(path, read(path)).tests else None
    starts = (recognise(command.argv, extra, lambda _: "") for command in parse(read(path)[:20_000]).commands)
    return Runner("script", Kind(path, wraps=True)) if any(starts) else None


def _body(name: str, target: str, read: Callable[[str], str]) -> str | None:
    """The shell text behind `npm test` or `make test`, where that is all there is to it."""
    if name == "npm":
        try:
            return str(json.loads(read("package.json"))["scripts"]["test" if target == "t" else target])
        except (ValueError, LookupError, TypeError):
            return None
    rule = name == "make" and re.search(rf"^{re.escape(target)}:[ \t]*\n((?:\t.*\n?)*)", read("Makefile"), re.MULTILINE)
    steps = re.findall(r"(?m)^\t[@+-]*(.+)", rule[1].replace("\\\n", "")) if rule else None
    return None if steps is None else " && ".join(f"({step})" for step in steps if not step.startswith("#"))


def _does_no_work(script: str) -> bool:
    parsed = parse(script)
    return not parsed.opaque and all(command.program in _DOES_NO_WORK for command in parsed.commands)
