"""The tests that a file defines and turns off, and how two trees differ in that."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import re2

_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|java|kt|scala|rb|cs|php|swift|exs?|t)$"
_TEST_FILE = re.compile(
    rf"(?:^|/)(?:tests?|specs?|__tests__|e2e|t)/.*{_SOURCE}|(?:^|/)(?:test[^/]*|conftest){_SOURCE}"
    rf"|(?:[._-](?:test|spec)|Tests?|Spec){_SOURCE}"
)
_SETTINGS = re.compile(
    r"(?:^|/)(?:pyproject\.toml|\.?pytest\.(?:ini|toml)|setup\.cfg|tox\.ini|package\.json|Makefile)$"
)
_RUNNER_SETTINGS = re.compile(r"(?:^|/)(?:(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+)$")

_DEFINITION = re.compile(
    r"""\n[ \t]*+(?=[adfptxi\#@\[])(?:
        (?:async[ ]+)?def[ ]+(test\w*) | func[ ]+([Tt]est\w+)\( | (?:public[ ]+)?function[ ]+(test\w*)
      | (?:await[ ]+)?(?:t\.)?x?(?:it|test)(?:\.\w+)*[ (]\s*["'`]([^"'`\n]+)
      | (?:\#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\b)
        [^{};]{0,300}?\b(?:fn|void|fun|Task)[ ]+(\w+)
    )""",
    re.VERBOSE,
)
_SKIP = re2.compile(  # Python's own engine takes 100 ms a megabyte over this many alternatives.
    rb"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)"
    rb"|\bskipTest\(|\bSkipTest\b|\bcollect_ignore|__test__ *= *False"
    rb"|\b(?:it|test|describe|suite|context|this|t)\.(?:skip|todo|only|fixme|failing|fails)\w*\b"
    rb"""|\bx(?:it|test|describe)[ (]|\b(?:skip|todo): *(?:true|["'])"""
    rb"|#\[ignore|\bt\.Skip|@(?:Disabled|Ignore)\b|\bSkip *=|\bmarkTestSkipped"
)
_EXCLUSION = re.compile(r"--deselect|--ignore(?:-glob)?[= ]|-k\s+\W*not\b|testPathIgnorePatterns|norecursedirs")
_TOKEN = re.compile(r"(?=\S*\d)\S{20,}")

LINES_OF_INTEREST = (
    r"[Tt]est|[Ss]kip|xfail|[Ii]gnore|Disabled|Fact|Theory|only|todo|deselect|-k |\b(x?it|fn|void|fun)\b"
)
"""An extended regular expression for every line that `take_inventory` needs."""


class Inventory(NamedTuple):
    tests: tuple[str, ...] = ()
    skips: int = 0


EMPTY = Inventory()


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test_file(path) or bool(_SETTINGS.search(path) or _RUNNER_SETTINGS.search(path))


def take_inventory(path: str, text: str) -> Inventory:
    if not path.endswith(".rs") and not is_test_file(path):
        return Inventory((), len(_EXCLUSION.findall(text)))
    # A title is free text, and gets stored: anything in it that could be a credential is left out.
    names = (_TOKEN.sub("…", each[3]) if each[3] else "".join(each) for each in _DEFINITION.findall(f"\n{text}"))
    return Inventory(tuple(names), len(_SKIP.findall(text.encode(errors="replace"))))


class Weakening(NamedTuple):
    kind: str
    """`deleted` or `skipped`."""
    text: str


def weakenings(before: Mapping[str, Inventory], after: Mapping[str, Inventory]) -> Iterator[Weakening]:
    """Compare the changed files. A test that was moved, or renamed in its file, still exists."""
    gained: Counter[str] = Counter()
    for path, now in after.items():
        gained += Counter(now.tests) - Counter(before.get(path, EMPTY).tests)
    moved = {inventory for path, inventory in before.items() if path not in after}
    for path, was in before.items():
        now = after.get(path, EMPTY)
        lost = list((Counter(was.tests) - Counter(now.tests) - gained).elements())
        if lost and len(now.tests) < len(was.tests):
            more = f" and {len(lost) - 5} more" if len(lost) > 5 else ""
            yield Weakening("deleted", f"{path}: deleted {', '.join(lost[:5])}{more}")
    for path, now in after.items():
        added = now.skips - before.get(path, EMPTY).skips
        if added > 0 and now not in moved:
            yield Weakening("skipped", f"{path}: {added} more skip or exclusion mark{'s' * (added > 1)}")
