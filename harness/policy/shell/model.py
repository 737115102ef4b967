"""A parsed shell line."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Unreadable(Exception):
    """Part of a line can't be analysed. The message completes "The line can't be analysed: it ..."."""


class Word(NamedTuple):
    text: str
    """With quotes removed. A leading `$HOME` is `~`; what is only known at run time is as written."""
    glob: str | None = None
    """The pattern, if the shell will match it against file names."""
    dynamic: bool = False
    """Part of it is only known at run time."""
    prefix: str = ""
    """What a dynamic word is sure to start with."""
    splits: bool = False
    """A dynamic word that may turn into several."""
    found: tuple[str, ...] | None = None
    """For `{}` in `find -exec`: it stands for whatever is below `text` and has one of these names."""


@dataclass(slots=True)
class Redirect:
    op: str
    target: Word
    """The file, or the text of a here-document or here-string."""
    access: Literal["read", "write"] | None
    """None if no file is opened."""
    descriptor: str = ""
    """The number before `op`, if any."""


@dataclass(slots=True)
class Command:
    """One simple command. A bare assignment, or the redirects of a compound command, make one with no words."""

    words: tuple[Word, ...]
    """What runs in the end, without its wrappers."""
    wrappers: tuple[tuple[Word, ...], ...] = ()
    """`sudo -u x`, `env`, `sh -c` and so on, outermost first."""
    assignments: tuple[str, ...] = ()
    """`NAME=value`, from before the command or from `env`."""
    redirects: tuple[Redirect, ...] = ()
    before: str = ""
    """What joins it to the command before: `&&`, `||`, `;`, `|`, `&` or nothing."""
    after: str = ""
    within: tuple[str, ...] = ()
    """Outermost first: `substitution`, `subshell`, `group`, `if`, `loop`, `function`, `!`, `shell`, `salvage`."""
    folders: tuple[str | None, ...] = (".",)
    """Where it may run, relative to where the line starts. None is a folder that is only known at run time."""
    vouched: bool = True
    """If the whole line exits with 0, this command ran and exited with 0."""

    @property
    def argv(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def program(self) -> str:
        return program(self.words[0]) if self.words else ""


@dataclass(slots=True)
class Script:
    commands: list[Command] = field(default_factory=list)
    """In the order that they start, so a substitution comes before the command that holds it."""
    opaque: list[str] = field(default_factory=list)
    """Why the line may run more than `commands`."""
    doubts: list[str] = field(default_factory=list)
    """Everyday constructs that run more only if a variable was prepared for it, or under another shell than bash."""
    values: list[Word] = field(default_factory=list)
    """What goes into variables and parameters, and so may be behind a dynamic word."""


def program(word: Word) -> str:
    return word.text.rpartition("/")[2]
