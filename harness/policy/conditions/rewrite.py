"""Making a CEL expression strict about types.

In CEL, `"true" == true` and `["x"] in ["x"]` are simply false, so an agent could slip a deny rule by sending another
type that the tool accepts all the same. The library gives no syntax tree, but these operators bind more loosely than
all others except `?:`, `||` and `&&`, so brackets and those few tokens are enough to find their operands. Each is
rewritten as a call of a function in `functions`. The expression must already be known to parse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""//[^\n]*
    | [bB]?[rR](?:"{3}.*?"{3}|'{3}.*?'{3}|"[^"]*"|'[^']*')
    | [bB]?(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
    | `[^`]*` | \d*\.?\d+[eE][+-]?\d+ | \d*\.\d+ | \w+ | [=!<>]= | && | \|\| | \S""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LOOSER = frozenset(("?", ":", "||", "&&", ","))
_RELATIONS = frozenset(("==", "!=", "in", "<", "<=", ">", ">="))
MACROS = frozenset(("all", "exists", "exists_one", "existsOne", "filter", "map"))
_REPLACED = frozenset(("matches", "size"))


def tokens(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if not token.startswith("//")]


@dataclass
class Rewritten:
    source: str = ""
    bound: set[str] = field(default_factory=set)
    """The variables of macros."""
    named: set[str] = field(default_factory=set)
    """Each NAME of `args.NAME`."""
    whole: bool = False
    """`args` is also used in some other way."""
    patterns: list[str] = field(default_factory=list)
    """The literals that are given to `matches`, as written."""


def rewrite(source: str) -> Rewritten:
    found, words = Rewritten(), ["", *tokens(source), "", "", ""]
    for at in range(1, len(words) - 3):
        before, word, *after = words[at - 1 : at + 4]
        if word == "args" and before != ".":
            if after[0] == "." and after[1].isidentifier() and after[2] != "(":
                found.named.add(after[1])
            else:
                found.whole = True
        elif word in MACROS and before == "." and after[0] == "(":
            found.bound.add(after[1])
            over_args = words[at - 2] == "args" and words[at - 3] != "."
            words[at] = word if over_args else f"_list().{word}"
        elif word in _REPLACED and after[0] == "(":
            if word == "matches" and after[1].endswith(("'", '"')) and after[2] == ")":
                found.patterns.append(after[1])
            words[at] = f"_{word}"
    found.source = _group(iter(filter(None, words)), "")
    return found


def _group(words: Iterator[str], closer: str) -> str:
    done: list[str] = []
    relation: list[str] = []
    for word in words:
        if word == closer:
            break
        if word in _LOOSER:
            done += [_strict(relation), word]
            relation = []
        else:
            relation.append(f"{word}{_group(words, _CLOSERS[word])}{_CLOSERS[word]}" if word in _CLOSERS else word)
    return " ".join([*done, _strict(relation)])


def _strict(parts: list[str]) -> str:
    at = max((index for index, part in enumerate(parts) if part in _RELATIONS), default=None)
    if at is None:
        return " ".join(parts)
    left, operator, right = _strict(parts[:at]), parts[at], " ".join(parts[at + 1 :])
    if operator == "in" and right != "args":
        written_out = len(parts) == at + 2 and right[0] in "[{"
        return f"{'_among' if written_out else '_within'}({left}, {right})"
    if operator in ("==", "!=") and "null" not in (left, right):
        return f"({'!' if operator == '!=' else ''}_same({left}, {right}))"
    return f"{left} {operator} {right}"
