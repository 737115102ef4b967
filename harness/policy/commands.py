"""The `commands` section."""

import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import dropwhile
from typing import Literal

from pydantic import field_validator

from harness.policy.call import Finding
from harness.policy.scopes import Lists, Scope
from harness.policy.shell import Command, Script, Word
from harness.policy.shell.model import program
from harness.policy.shell.wrappers import SHELLS, Words, is_harmless, split_git
from harness.values import clip

Answer = Literal["yes", "maybe", "no"]

_SYSTEM_FOLDER = re.compile(r"^(?:/usr)?/s?bin/(?!\.*/)(?=[^/]+$)")
_HARMLESS_VARIABLE = re.compile(
    r"(?:LANG|LANGUAGE|LC_\w+|TZ|CI|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|DEBUG|NODE_ENV|RUST_LOG|RUST_BACKTRACE"
    r"|PYTHON(?:UNBUFFERED|HASHSEED|DONTWRITEBYTECODE)|(?!npm_|\w*proxy|c?d?path=)[a-z][a-z0-9_]*)="
)
_LONG_FORMS = {
    "rm": {"--recursive": "-r", "-R": "-r", "--force": "-f"},
    "git": {"--force": "-f"},
    **{name: {"--recursive": "-R"} for name in ("chmod", "chown", "chgrp")},
}
"""Spellings of one option, for the programs that deny lists are most often about."""


class Commands(Scope):
    @field_validator("allow", "ask", "deny", "unless")
    @classmethod
    def _valid(cls, patterns: list[str] | None) -> list[str] | None:
        for pattern in patterns or ():
            CommandPattern(pattern)
        return patterns


class CommandPattern:
    def __init__(self, text: str, broad: bool = False) -> None:
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise ValueError(f"{text}: {error}.") from None
        if not words or any(word in ("|", "&&", "||", ";", ">", ">>") for word in words):
            raise ValueError(f"{text!r} isn't one command. Each command of a line is judged by itself.")
        self.words = [word.split("|") for word in (words[:-1] if words[1:] and words[-1] == "*" else words)]

    def leads(self, words: Words) -> bool:
        """Whether `words` surely start with this pattern."""
        if len(words) < len(self.words):
            return False
        texts = [words[0].text, _SYSTEM_FOLDER.sub("", words[0].text)]
        return any(fnmatchcase(text, choice) for text in texts for choice in self.words[0]) and all(
            not word.dynamic and any(fnmatchcase(word.text, choice) for choice in choices)
            for word, choices in zip(words[1:], self.words[1:], strict=False)
        )

    def occurs(self, words: Words) -> Answer:
        """Whether `words` run this program with each of the pattern's other words, in any order."""
        name, rest, wanted = program(words[0]).lower(), words[1:], self.words[1:]
        if name.startswith("git-"):
            name, rest = "git", (Word(name[4:]), *rest)
        if not any(fnmatchcase(name, choice.rpartition("/")[2].lower()) for choice in self.words[0]):
            return "no"
        answers: list[Answer] = []
        if name == "git" and wanted and not wanted[0][0].startswith("-"):
            own, after = split_git(rest)
            if any("alias." in word.text.lower() or word.splits for word in own):
                return "maybe"
            answers.append(_among(wanted[0], after[:1], {}))
            wanted, rest = wanted[1:], after[1:] if answers[0] == "yes" else after
        answers += [_among(choices, rest, _LONG_FORMS.get(name, {})) for choices in wanted]
        return "no" if "no" in answers else "maybe" if "maybe" in answers else "yes"


def _among(choices: Sequence[str], words: Words, forms: dict[str, str]) -> Answer:
    given = {spelling for word in words if not word.dynamic for spelling in _spellings(word.text, forms)}
    for choice in (forms.get(each, each) for each in choices):
        if re.fullmatch(r"-[A-Za-z]{2,3}", choice) and all(forms.get(f"-{c}", f"-{c}") in given for c in choice[1:]):
            return "yes"
        for text in given:
            abbreviates = len(text) > 3 and text.startswith("--") and choice.startswith(text)
            if abbreviates or fnmatchcase(text, choice):
                return "yes"
    for word in words:
        starts = (re.split(r"[*?\[]", choice)[0] for choice in choices)
        if word.dynamic and (word.splits or any(_may_become(word.prefix, start) for start in starts)):
            return "maybe"
        if word.glob and any(
            fnmatchcase(choice, word.glob) for choice in choices if choice[:1] != "-" or word.text[0] == "-"
        ):
            return "maybe"
    return "no"


def _may_become(prefix: str, start: str) -> bool:
    return start.startswith(prefix) or prefix.startswith(start) or bool(re.fullmatch(r"-\w+ -\w", f"{prefix} {start}"))


def _spellings(text: str, forms: dict[str, str]) -> set[str]:
    spellings = {text}
    if text.startswith("--"):
        name = text.partition("=")[0]
        spellings |= {name, *(short for long, short in forms.items() if len(name) > 2 and long.startswith(name))}
    elif cluster := re.match(r"-([A-Za-z0-9]+)", text):
        spellings |= {forms.get(f"-{letter}", f"-{letter}") for letter in cluster[1]}
    elif "/" in text:
        spellings.add(re.sub(r"(?:/+\.?\*?)+$", "", text) or "/")
    return spellings | {long for long, short in forms.items() if short in spellings}


def check_commands(
    lists: Lists[CommandPattern], scripts: Sequence[Script], opaque: Sequence[str], admits_writes: bool
) -> Iterator[Finding]:
    """`admits_writes` says that a path allow list judges where redirects may write."""
    yield from map(lists.unknown, opaque)
    for script in scripts:
        if lists.allow is not None:
            yield from (lists.outside(f"The line can't be analysed: it {doubt}.") for doubt in script.doubts)
        for command in script.commands:
            yield from _held(lists, command)
            if lists.allow is not None:
                yield from map(lists.outside, _unlisted(lists.allow, command, admits_writes))
        yield Finding("commands")


def _layers(command: Command) -> list[Words]:
    """The command from each of its wrappers on, and then by itself."""
    layers = [command.words]
    for wrapper in reversed(command.wrappers):
        layers.insert(0, wrapper + layers[0])
    return layers


def _held(lists: Lists[CommandPattern], command: Command) -> Iterator[Finding]:
    layers = _layers(command)
    if command.program in (*SHELLS, "source", "."):  # A shell looks for its script on PATH too.
        layers.append(tuple(dropwhile(lambda word: word.text.startswith("-"), command.words[1:])))
    for words in filter(None, layers):
        if any(pattern.occurs(words) == "yes" and pattern.leads(words) for pattern in lists.unless):
            continue
        for action, text, pattern in lists.held:
            if (answer := pattern.occurs(words)) == "yes":
                yield lists.matched(action, _show(words), f"`{text}`")
            elif answer == "maybe":
                yield lists.unknown(f"{_show(words)} may turn out to match `{text}` at run time.", listed=False)


def _unlisted(allow: Sequence[CommandPattern], command: Command, admits_writes: bool) -> Iterator[str]:
    for words, wrapper in zip(_layers(command), (*command.wrappers, ()), strict=True):
        lengths = [len(pattern.words) for pattern in allow if words and pattern.leads(words)]
        if wrapper and max(lengths, default=0) > len(wrapper) and len(wrapper) + len(command.words) == len(words):
            break
        plain = wrapper and is_harmless(wrapper) and "/" not in _SYSTEM_FOLDER.sub("", wrapper[0].text)
        if words and not lengths and not plain:
            yield f"{_show(words)} isn't one of the allowed commands."
    for assignment in command.assignments:
        if not _HARMLESS_VARIABLE.match(assignment) and not any(each.leads((Word(assignment),)) for each in allow):
            name = assignment.partition("=")[0]
            yield f"Setting {name} can change what a command runs. `{name}=*` isn't among the allowed commands."
    for redirect in command.redirects:
        target = redirect.target.text
        if redirect.access and (target.startswith(("/dev/tcp/", "/dev/udp/")) or redirect.target.dynamic):
            yield f"The redirect to {target} may open a connection."
        elif (
            redirect.access == "write" and not admits_writes and not re.fullmatch(r"/dev/(null|stdout|stderr)", target)
        ):
            yield f"The redirect writes to {target}, and no path allow list says where commands may write."


def _show(words: Words) -> str:
    return f"`{clip(' '.join(word.text for word in words), 120)}`"
