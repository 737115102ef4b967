"""What the shell remembers along a line, and the commands that change it or run other commands."""

import posixpath
import re
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from harness.policy.shell.embedded import handed_on
from harness.policy.shell.model import Command, Redirect, Script, Unreadable, Word, program
from harness.policy.shell.words import NUMBER, WordReader
from harness.policy.shell.wrappers import SHELLS, Words, inline_script, read_find, unwrap

MAX_DEPTH = 24
_MAX_FOLDERS = 16
_HIDDEN_SUBSTITUTION = re.compile(r"\w\[.*(?:\$\(|`)", re.S)
_RESERVED = {"!", "{", "}", "if", "then", "else", "elif", "do", "while", "until"}
DECLARES = {"export", "declare", "typeset", "local", "readonly"}
_SETS_VARIABLES = {"read", "mapfile", "readarray", "getopts", "let", "unset", "wait", "shopt", "trap", "eval"}
_EVALUATES_NAMES = DECLARES | _SETS_VARIABLES | {"test", "[", "[[", "printf"}
_STEERS_THE_SHELL = re.compile(
    r"\b(?:HOME|PWD|IFS|CDPATH|TMPDIR|GLOBIGNORE)\b(?![}/])(?<!\$HOME)(?<!\$PWD)(?<!\$TMPDIR)"
)
_RUNS_ITS_VALUE = re.compile(
    r"(?:BASH_ENV|ENV|PS[0-4]|PROMPT_COMMAND|SHELLOPTS|BASHOPTS|BASH_(?:FUNC|CMDS|ALIASES).*)\+?="
)
_DATE = re.compile(r"date (?:-u )?\+(?:%[YymdjHMSsNFT][\w.:-]*)+")
_COUNT = re.compile(r" \$\(seq (?:[01] )?[1-9]\d*\)[;\s]\Z")
"""As a whole word, since it turns into several."""
_SPLIT_OPERATOR = re.compile(r"& [&>]|\| [|&]|[<>] [-<>&|(]|; [;&]|\( \(".replace(" ", r"(?:\\\n)++"))
_NAMES = "has {} evaluate a name or a number, which can run a command"
Folders = tuple[str | None, ...]


class Heredoc(NamedTuple):
    redirect: Redirect
    delimiter: str
    expands: bool
    folders: Folders


class Unsettled(Exception):
    pass


class Tracker(WordReader):
    def __init__(self, line: str, folder: str, follow: bool) -> None:
        self.text, self.at, self.script = line, 0, Script()
        self.commands = self.script.commands
        self.follow = follow
        unquoted = re.sub(r"""["'\\]""", "", line)
        self.steered = bool(_STEERS_THE_SHELL.search(unquoted))
        """The line may change the variables that `~` and `cd` go by."""
        self.plain_random = follow and unquoted.count("RANDOM") == unquoted.count("$RANDOM")
        self.values: dict[str, str] = {}
        self.folders: Folders = (folder,)
        """Where the next command runs if the last one succeeded."""
        self.within: tuple[str, ...] = ()
        self.wrappers: tuple[Words, ...] = ()
        self.before = ""
        self.heredocs: list[Heredoc] = []
        self.fed_shells: list[tuple[Redirect, tuple[Words, ...]]] = []
        self.options: set[str] = set()

    def variable(self, name: str) -> str | None:
        if name in ("HOME", "PWD", "TMPDIR"):  # The word reader turns NUL into ".", where that means the same.
            return None if self.steered else {"HOME": "~", "PWD": "\0"}.get(name) or tempfile.gettempdir()
        return NUMBER if name == "$" or (name == "RANDOM" and self.plain_random) else self.values.get(name)

    def unsettle(self) -> None:
        if self.follow:
            raise Unsettled

    def _output(self, command: Command) -> str | None:
        argv, redirects = command.argv, command.redirects
        if command.wrappers or command.assignments or command.within[-1] != "substitution":
            return None
        if argv == ["cat"] and len(redirects) == 1 and "<<" in redirects[0].op and not redirects[0].target.dynamic:
            return redirects[0].target.text.rstrip("\n")
        if argv in (["mktemp"], ["mktemp", "-d"]) and not redirects and (folder := self.variable("TMPDIR")):
            return f"{folder}/tmp.XXXXXXXXXX"
        counts = argv[:1] == ["seq"] and _COUNT.search(self.text, max(0, self.at - 40), self.at + 1)
        if (counts or _DATE.fullmatch(" ".join(argv))) and not redirects:
            return NUMBER
        return self.variable("PWD") if argv == ["pwd"] and not redirects else None

    @contextmanager
    def _inside(self, kind: str, apart: bool = False) -> Iterator[None]:
        """`apart` is for a subshell, whose `cd` and `set` end with it."""
        if len(self.within) >= MAX_DEPTH:
            raise Unreadable(f"is nested more than {MAX_DEPTH} deep")
        start, within, folders, options = len(self.commands), self.within, self.folders, set(self.options)
        before, wrappers, values = self.before, self.wrappers, dict(self.values)
        self.within = (*within, kind)
        try:
            yield
        finally:
            self.within, self.before, self.wrappers, self.options = within, before, wrappers, options
            if apart:
                self.folders, self.values = folders, values
            if kind not in ("subshell", "group", "shell"):
                self._disown(start)

    @contextmanager
    def _reading(self, text: str) -> Iterator[None]:
        outer = self.text, self.at, self.heredocs
        self.text, self.at, self.heredocs = text, 0, []
        if "\\\n" in text and _SPLIT_OPERATOR.search(text):
            self.script.opaque.append("continues an operator on the next line")
        try:
            yield
        except Unreadable as error:
            self.script.opaque.append(str(error))
        except RecursionError:
            self.script.opaque.append("is nested too deep")
        finally:
            self.text, self.at, self.heredocs = outer

    def _disown(self, start: int, end: int | None = None) -> None:
        for command in self.commands[start:end]:
            command.vouched = False

    def _disown_what_may_be_skipped(self) -> None:
        # The inside of `[[` is read loosely here, and at a syntax error in it bash may stop with status 0.
        if self.script.opaque or any(command.program == "[[" for command in self.commands):
            self._disown(0)
        for at, command in enumerate(self.commands):
            names = {program(words[0]) for words in (command.words, *command.wrappers) if words}
            if names & {"exit", "return", "exec", "trap"} and command.argv != ["exit", "1"]:
                self._disown(at + 1)
                break

    @contextmanager
    def _later(self) -> Iterator[None]:
        """For commands that run at some other point of the line, after any `cd` in it."""
        folders = self.folders
        if re.search(r"\b(?:cd|pushd|popd)\b", self.text):
            self.folders = union(folders, (None,))
        yield

    def _assign(self, name: str, value: str) -> None:
        # After `a && x=1`, the next list may run with x unset. A value like "./y" means another file after a `cd`.
        rest = self.text[self.at :]
        if self.before == "&&" and re.search(r"[;\n]|(?<![&>])&(?![&>])", rest.rstrip()):
            return
        if not (value.startswith(".") and re.search(r"\b(?:cd|pushd|popd)\b", rest)):
            self.values[name] = value

    def _emit(self, command: Command) -> None:
        command.wrappers = (*self.wrappers, *command.wrappers)
        command.before, command.within, command.folders = self.before, self.within, self.folders
        self.commands.append(command)
        if any(_RUNS_ITS_VALUE.match(assignment) for assignment in command.assignments):
            self.script.opaque.append("sets a variable whose value the shell runs")
        if any(assignment.startswith("GLOBIGNORE=") for assignment in command.assignments):
            self.script.opaque.append("changes which files a glob matches")

    def _run(self, words: Words, assignments: tuple[str, ...], redirects: tuple[Redirect, ...]) -> None:
        command, folders, inline = Command(words, (), assignments, redirects), self.folders, None
        try:
            command.words, command.wrappers, more, moves = unwrap(words)
            command.assignments += more
            for move in moves:
                self.folders = _moved(self.folders, move)
            if command.words:
                self._inspect(command)
                inline = inline_script(command.words)
        except Unreadable as error:
            self.script.opaque.append(str(error))
        if inline is None:
            self._emit(command)
        else:
            self._shell(command, *inline)
        for text in handed_on(command.words, self.script):
            with self._inside("substitution", apart=True):
                self.values = {}
                self._whole(text)
        if command.program == "find":
            for action, moves_there in read_find(command.words).actions:
                with self._inside("loop", apart=True):
                    self.wrappers = (*command.wrappers, command.words[:1])
                    self.folders = (None,) if moves_there else self.folders
                    self._run(action, (), ())
        if command.program in ("cd", "pushd", "popd"):
            self._change_folder(command, folders)
        elif not inline or inline[0][0].text not in ("eval", "trap"):
            self.folders = folders

    def _inspect(self, command: Command) -> None:
        name, words, argv = command.program, command.words, command.argv
        if words[0].dynamic or words[0].glob or words[0].found or (name.strip("[") and re.search(r"[=\[]", argv[0])):
            raise Unreadable(f"runs a program that is only known at run time: {argv[0]}")
        if argv[0] in _RESERVED:
            raise Unreadable(f"has {argv[0]} where a program should be")
        if name == "find" and any(word.dynamic and word.prefix[:1] in ("", "-") for word in words):
            if Word(";") in read_find(words).tests or Word("+") in read_find(words).tests:
                raise Unreadable("gives find an action that is only known at run time")
            self.script.doubts.append("gives find an argument that may turn out to be an action")
        elif name in ("shopt", "setopt") and re.search(r"(?i)dot|case|star|extended", "".join(argv)):
            raise Unreadable("changes which files a glob matches")
        elif name == "set":
            if any(re.match(r"-\w*[kH]|keyword|histexpand", text) for text in argv[1:]):
                raise Unreadable("changes how the shell reads commands")
            if "pipefail" in argv:
                sure = self.before in ("", ";", "&&") and "||" not in self.text[: self.at] and "+o" not in argv
                (self.options.add if sure else self.options.discard)("pipefail")
        elif name in _EVALUATES_NAMES:
            evaluates = name not in ("test", "[", "[[", "printf") or any(map(_is_evaluating, argv))
            if name in ("test", "[") and not any(word.splits or word.glob for word in words):
                evaluates = "-v" in argv
            if evaluates and name not in ("eval", "trap"):
                if any(_HIDDEN_SUBSTITUTION.search(text) for text in (*argv, *command.assignments)):
                    raise Unreadable(f"gives {name} an array subscript with a command in it")
                if name != "export" or len(words) > 1:
                    self.script.doubts += (
                        [] if name == "read" and not re.search(r"[A-Z$\[]", "".join(argv)) else [_NAMES.format(name)]
                    )
            if name in _SETS_VARIABLES or (evaluates and len(words) > 1):
                self.unsettle()

    def _shell(self, command: Command, own: Words, text: Word | None) -> None:
        wrappers = (*self.wrappers, *command.wrappers, own)
        self.script.values += [word for word in command.words[len(own) :] if word is not text]
        command.words, command.wrappers = (), (*command.wrappers, own)
        self._emit(command)
        if text is None:
            sources = [each for each in command.redirects if each.op.startswith("<") or each.descriptor == "0"]
            if len(sources) != 1 or not sources[0].op.startswith("<<") or sources[0].descriptor:
                self.script.opaque.append(f"has {own[0].text} run text that is only known at run time")
            elif sources[0].op == "<<<":
                self._inline(sources[0].target, wrappers, vouched=False)
            else:
                self.fed_shells.append((sources[0], wrappers))
        else:
            self._inline(text, wrappers, vouched=program(own[0]) in (*SHELLS, "eval") and Word("-n") not in own)

    def _inline(self, text: Word, wrappers: tuple[Words, ...], vouched: bool) -> None:
        start, name = len(self.commands), program(wrappers[-1][0])
        if text.dynamic or text.glob:
            self.script.opaque.append(f"has {name} run text that is only known at run time")
        with self._inside("shell", apart=name != "eval"):
            self.wrappers, self.values = wrappers, {}
            if name in SHELLS:
                self.options = {word.text for word in wrappers[-1]}
            if name == "trap":
                with self._later():
                    self._whole(text.text)
            else:
                self._whole(text.text)
        if not vouched:
            self._disown(start)

    def _change_folder(self, command: Command, folders: Folders) -> None:
        targets = [word for word in command.words[1:] if word.text not in ("-L", "-P", "--")]
        if command.program == "cd" and not targets:
            targets = [Word("~")]
        lost = command.program == "popd" or len(targets) != 1 or targets[0].text.startswith(("-", "+")) or self.steered
        moved = _moved(folders, Word("", dynamic=True) if lost else targets[0])
        self.folders = union(folders, moved) if command.wrappers or "/" in command.argv[0] else moved

    @abstractmethod
    def _whole(self, text: str) -> None:
        """Parse `text` as a script of its own."""


def _is_evaluating(text: str) -> bool:
    return text.startswith("-v") or text in ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def union(first: Folders, second: Folders) -> Folders:
    if first == second:
        return first
    both = tuple(dict.fromkeys((*first, *second)))
    return both if len(both) <= _MAX_FOLDERS else tuple(dict.fromkeys((*both[: _MAX_FOLDERS - 1], None)))


def _moved(folders: Folders, target: Word) -> Folders:
    if target.dynamic or target.found:
        return (None,)
    if target.text.startswith(("/", "~")):
        return (None,) if target.glob else (target.text,)
    moved = (None if folder is None or target.glob else posixpath.join(folder, target.text) for folder in folders)
    return tuple(dict.fromkeys(folder and folder.removeprefix("./") for folder in moved))
