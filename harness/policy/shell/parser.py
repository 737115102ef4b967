"""Bash's grammar, as far as it decides what runs.

Theory of operation. One pass of recursive descent emits each simple command as it is read. Whatever isn't known for
certain to be read as bash reads it raises `Unreadable`, which keeps the commands so far and marks the line opaque.
General-purpose grammars recover and guess instead, and a guess can hide a command.

A variable is followed only from an assignment that is sure to run, or from a `for` list, whose body is read once for
each value. If a line turns out to set variables in any other way, it is read again with none followed.
"""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, NamedTuple

from harness.policy.shell.model import Command, Redirect, Script, Unreadable, Word, program
from harness.policy.shell.words import MARKED, UNKNOWN, WordReader, expand_braces, finish, inert
from harness.policy.shell.wrappers import SHELLS, Words, inline_script, read_find, unwrap

MAX_LENGTH = 1_000_000
MAX_COMMANDS = 2000
MAX_DEPTH = 24
_MAX_FOLDERS = 16
_MAX_ROUNDS = 20

_END = r"(?=[ \t\n;&|<>()]|\Z)"
_BLANK = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_KEYWORD = re.compile(rf"(?:if|while|until|for|select|case|function|\{{|\[\[){_END}|\(\(?")
_CLOSER = re.compile(rf"(?:then|elif|else|fi|do|done|esac|\}}){_END}|\)|;;&?|;&|\Z")
_PREFIX = re.compile(rf"!{_END}|time(?: -p)?(?=[ \t]+(?:[({{!]|(?:for|while|if) ))")
_SEPARATOR = re.compile(r";(?![;&])|&|(?=\n)")
_AND_OR = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"\|(?!\|)&?")
_REDIRECT = re.compile(r"(?:\d*|\{\w+\})(<<<|<<-|<<|<>|<&|>&|>>|>\||[<>](?!\())|(&>>?)", re.A)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=", re.A)
_FUNCTION = re.compile(r"[\w.:-]+[ \t]*\([ \t]*\)", re.A)
_NAME = re.compile(r"[\w.:-]+(?:[ \t]*\([ \t]*\))?", re.A)
_DELIMITER = re.compile(rf"""(?:'([^'\n]+)'|"([^"\\$`\n]+)"|\\([\w.-]+)|([\w.-]+)){_END}""")
_IN = re.compile(rf"in{_END}")
_TEST_END = re.compile(rf"\]\]{_END}")
_TEST_OPERATOR = re.compile(r"&&|\|\||[<>](?!\()|[()|]")
_HIDDEN_SUBSTITUTION = re.compile(r"\w\[.*(?:\$\(|`)", re.S)
_RESERVED = {"!", "{", "}", "if", "then", "else", "elif", "do", "while", "until"}
_DECLARES = {"export", "declare", "typeset", "local", "readonly"}
_SETS_VARIABLES = {"read", "mapfile", "readarray", "getopts", "let", "unset", "wait", "shopt", "trap", "eval"}
_EVALUATES_NAMES = _DECLARES | _SETS_VARIABLES | {"test", "[", "[[", "printf"}
_STEERS_THE_SHELL = re.compile(
    r"\b(?:HOME|PWD|IFS|CDPATH|TMPDIR|GLOBIGNORE)\b(?![}/])(?<!\$HOME)(?<!\$PWD)(?<!\$TMPDIR)"
)
_RUNS_ITS_VALUE = re.compile(
    r"(?:BASH_ENV|ENV|PS[0-4]|PROMPT_COMMAND|SHELLOPTS|BASHOPTS|BASH_(?:FUNC|CMDS|ALIASES).*)\+?="
)

Folders = tuple[str | None, ...]


class _Heredoc(NamedTuple):
    redirect: Redirect
    delimiter: str
    expands: bool
    folders: Folders


class _Unsettled(Exception):
    pass


def parse(line: str, folder: str = ".") -> Script:
    """Never raises: what can't be read is in `opaque`. The result is shared, so don't change it."""
    return _remembered(line, folder) if len(line) < 10_000 else _parse(line, folder)


def _parse(line: str, folder: str) -> Script:
    if len(line) > MAX_LENGTH:
        return Script(opaque=[f"is longer than {MAX_LENGTH:,} characters"])
    if "\0" in line or MARKED.search(line):
        return Script(opaque=["holds a character that isn't text"])
    try:
        return _Parser(line, folder, follow=True).run()
    except _Unsettled:
        return _Parser(line, folder, follow=False).run()


_remembered = lru_cache(maxsize=256)(_parse)


class _Parser(WordReader):
    def __init__(self, line: str, folder: str, follow: bool) -> None:
        self.text, self.at, self.script = line, 0, Script()
        self.commands = self.script.commands
        self.follow = follow
        self.steered = False
        self.values: dict[str, str] = {}
        self.folders: Folders = (folder,)
        """Where the next command runs if the last one succeeded."""
        self.within: tuple[str, ...] = ()
        self.wrappers: tuple[Words, ...] = ()
        self.before = ""
        self.heredocs: list[_Heredoc] = []
        self.fed_shells: list[tuple[Redirect, tuple[Words, ...]]] = []
        self.options: set[str] = set()

    def run(self) -> Script:
        self.steered = bool(_STEERS_THE_SHELL.search(re.sub(r"""["'\\]""", "", self.text)))
        self._whole(self.text)
        for at, command in enumerate(self.commands):
            names = {program(words[0]) for words in (command.words, *command.wrappers) if words}
            if names & {"exit", "return", "exec", "trap"} and command.argv != ["exit", "1"]:
                self._disown(at + 1)
                break
        if self.script.opaque:
            self._disown(0)
        return self.script

    def variable(self, name: str) -> str | None:
        if name in ("HOME", "PWD", "TMPDIR"):  # The word reader turns NUL into ".", where that means the same.
            return None if self.steered else {"HOME": "~", "PWD": "\0"}.get(name) or tempfile.gettempdir()
        return self.values.get(name)

    def unsettle(self) -> None:
        if self.follow:
            raise _Unsettled

    def substitution(self, text: str | None = None) -> str | None:
        start, waiting, self.heredocs = len(self.commands), self.heredocs, []
        with self._inside("substitution", apart=True):
            if text is not None:
                self._whole(text)
            else:
                self._list(")")
        if self.heredocs:
            raise Unreadable("has a here-document that runs past its substitution")
        self.heredocs = waiting
        return self._output(self.commands[start]) if len(self.commands) == start + 1 and self.follow else None

    def _output(self, command: Command) -> str | None:
        argv, redirects = command.argv, command.redirects
        if command.wrappers or command.assignments or command.within[-1] != "substitution":
            return None
        if argv == ["cat"] and len(redirects) == 1 and "<<" in redirects[0].op and not redirects[0].target.dynamic:
            return redirects[0].target.text.rstrip("\n")
        if argv in (["mktemp"], ["mktemp", "-d"]) and not redirects and (folder := self.variable("TMPDIR")):
            return f"{folder}/tmp.XXXXXXXXXX"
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
        try:
            yield
        except Unreadable as error:
            self.script.opaque.append(str(error))
        finally:
            self.text, self.at, self.heredocs = outer

    def _disown(self, start: int, end: int | None = None) -> None:
        for command in self.commands[start:end]:
            command.vouched = False

    def _whole(self, text: str) -> None:
        with self._reading(text):
            self._list("")
            self._bodies()

    def _skip_lines(self) -> None:
        while self.take(_BLANK) and self.text.startswith("\n", self.at):
            self.at += 1
            self._bodies()

    def _fail(self) -> Unreadable:
        rest = self.text[self.at : self.at + 20]
        return Unreadable(f"isn't valid shell at {rest!r}" if rest else "ends too early")

    def _list(self, *closers: str) -> str:
        """Commands up to one of `closers`, which is consumed and returned."""
        last, self.before = len(self.commands), ""
        while True:
            self._skip_lines()
            if closer := _CLOSER.match(self.text, self.at):
                if closer[0] not in closers:
                    raise self._fail()
                self.at = closer.end()
                return closer[0]
            self._disown(last)
            last, folders = len(self.commands), self.folders
            self._and_or(folders)
            if separator := self.take(_SEPARATOR):
                self._join(separator[0] or ";", last)
                if separator[0] == "&":
                    self._disown(last)
                    if self.values and any(command.assignments for command in self.commands[last:]):
                        self.unsettle()
            elif not _CLOSER.match(self.text, self.at):
                raise self._fail()

    def _join(self, operator: str, start: int) -> None:
        self.before = operator
        if len(self.commands) > start:
            self.commands[-1].after = operator

    def _and_or(self, seen: Folders) -> None:
        start, operator = len(self.commands), ""
        while True:
            self._pipeline()
            seen = _union(seen, self.folders)
            if operator == "||":
                self._disown(start)
                self.folders = seen
            if not (match := self.take(_AND_OR)):
                break
            operator = match[0]
            self._join(operator, start)
            if operator == "||":
                self.folders = seen
            self._skip_lines()
        self.folders = seen

    def _pipeline(self) -> None:
        start, folders = len(self.commands), self.folders
        if prefix := self.take(_PREFIX):
            self.take(_BLANK)
            with self._inside("!" if prefix[0] == "!" else "group"):
                self._pipeline()
            self.folders = _union(folders, self.folders)
            return
        self._command()
        while self.take(_PIPE):
            if any(command.assignments for command in self.commands[start:]):
                self.unsettle()
            if "pipefail" not in self.options:
                self._disown(start)
            self._join("|", start)
            self._skip_lines()
            self.folders = folders
            self._command()
            self.folders = _union(folders, self.folders)

    def _command(self) -> None:
        if len(self.commands) > MAX_COMMANDS:
            raise Unreadable(f"has more than {MAX_COMMANDS:,} commands")
        folders = self.folders
        if self.take(_FUNCTION):
            self._function()
        elif keyword := self.take(_KEYWORD):
            self._compound(keyword[0])
        else:
            self._simple()
            return
        redirects: list[Redirect] = []
        folders, self.folders = self.folders, folders
        while self.take(_BLANK) and self._redirect(redirects):
            pass
        if redirects:
            self._emit(Command((), redirects=tuple(redirects)))
        self.folders = folders

    def _compound(self, keyword: str) -> None:
        if keyword in ("(", "{"):
            with self._inside("subshell" if keyword == "(" else "group", apart=keyword == "("):
                self._list(")" if keyword == "(" else "}")
        elif keyword == "((":
            self.arithmetic()
        elif keyword == "[[":
            self._test()
        elif keyword == "function":
            if not (self.take(_BLANK) and self.take(_NAME)):
                raise self._fail()
            self._function()
        elif keyword == "case":
            with self._inside("if"):
                self._case()
        elif keyword == "if":
            with self._inside("if"):
                closer = "elif"
                while closer == "elif":
                    self._list("then")
                    closer = self._list("elif", "else", "fi")
                if closer == "else":
                    self._list("fi")
        else:
            with self._inside("loop"):
                self._loop(keyword)

    def _function(self) -> None:
        self.unsettle()
        self._skip_lines()
        with self._inside("function"), self._later():
            self._command()

    @contextmanager
    def _later(self) -> Iterator[None]:
        """For commands that run at some other point of the line, after any `cd` in it."""
        folders = self.folders
        if re.search(r"\b(?:cd|pushd|popd)\b", self.text):
            self.folders = _union(folders, (None,))
        yield

    def _loop(self, keyword: str) -> None:
        start, folders, values, name = len(self.commands), self.folders, [], ""
        self.take(_BLANK)
        if keyword in ("while", "until"):
            self._list("do")
        else:
            if self.text.startswith("((", self.at):
                self.at += 2
                self.arithmetic()
            elif match := self.take(_NAME):
                name = match[0]
                self._skip_lines()
                listed = self.take(_IN)
                while listed and self.take(_BLANK) and (word := self.word()) is not None:
                    values += expand_braces(word)
                self._emit(Command((), assignments=(f"{name}=",)))
            self.take(_BLANK)
            self.take(_SEPARATOR)
            self._list("do")
        if name in self.values:
            self.unsettle()
        body, heredocs = self.at, self.heredocs
        known = self.follow and keyword == "for" and len(values) <= _MAX_ROUNDS and not heredocs
        for value in values if known and values else [UNKNOWN]:
            self.at = body
            if UNKNOWN not in value:
                self.values[name] = value
            self._list("done")
            self.values.pop(name, None)
        if self.folders != folders:  # Each round starts where the last one ended.
            self.folders = _union(self.folders, (None,))
            for command in self.commands[start:]:
                command.folders = _union(command.folders, (None,))

    def _case(self) -> None:
        self.take(_BLANK)
        self.word()
        self._skip_lines()
        if not self.take(_IN):
            raise self._fail()
        while True:
            self._skip_lines()
            if (closer := _CLOSER.match(self.text, self.at)) and closer[0] == "esac":
                self.at = closer.end()
                return
            self.at += self.text.startswith("(", self.at)
            while self.take(_BLANK) and self.word() is not None and self.take(_BLANK) and self.take(_PIPE):
                pass
            if not self.text.startswith(")", self.at):
                raise self._fail()
            self.at += 1
            if self._list(";;", ";&", ";;&", "esac") == "esac":
                return

    def _test(self) -> None:
        words = [Word("[[")]
        while self.take(_BLANK) and not self.take(_TEST_END):
            if operator := self.take(_TEST_OPERATOR):
                words.append(Word(operator[0]))
                if self.text.startswith("#", self.at):
                    raise self._fail()
            elif (word := self.word()) is not None:
                words.append(finish(word, globs=False))
            else:
                raise self._fail()
        self._run(tuple(words), (), ())

    def _simple(self) -> None:
        start = self.at
        words: list[Word] = []
        assigned: list[tuple[str, str]] = []
        redirects: list[Redirect] = []
        while self.take(_BLANK):
            if self._redirect(redirects):
                continue
            if (not words or words[0].text in _DECLARES) and (match := self.take(_ASSIGNMENT)):
                value = self._value()
                assigned.append((match[1], UNKNOWN + value if match[2] else value))
                if not words and len(assigned) > 1 and "$" in self.text[match.end() : self.at]:
                    self.unsettle()
            elif (word := self.word()) is not None:
                words += map(finish, expand_braces(word))
                if redirects and redirects[-1].op.startswith("&"):
                    self.script.doubts.append("has words after &>, which sh would run as a command")
            else:
                break
        if self.at == start:
            raise self._fail()
        self._run(tuple(words), tuple(f"{name}={finish(value).text}" for name, value in assigned), tuple(redirects))
        for name, value in assigned:
            sure = (
                not self.within and self.before in ("", ";", "&&") and not (self.before == "&&" and "||" in self.text)
            )
            if name in self.values:
                self.unsettle()
            if self.follow and sure and (not words or words == [Word("export")]) and UNKNOWN not in value:
                self._assign(name, value)

    def _assign(self, name: str, value: str) -> None:
        # After `a && x=1`, the next list may run with x unset. A value like "./y" means another file after a `cd`.
        rest = self.text[self.at :]
        if self.before == "&&" and re.search(r"[;\n]|(?<![&>])&(?![&>])", rest.rstrip()):
            return
        if not (value.startswith(".") and re.search(r"\b(?:cd|pushd|popd)\b", rest)):
            self.values[name] = value

    def _value(self) -> str:
        if not self.text.startswith("(", self.at):
            start, value = self.at, inert(self.word() or "")
            return UNKNOWN + value if ":~" in self.text[start : self.at] else value
        self.at += 1
        while True:
            self._skip_lines()
            if self.text.startswith(")", self.at):
                self.at += 1
                return UNKNOWN + "(...)"
            if self.text.startswith("[", self.at) or self.word() is None:
                raise self._fail()

    def _redirect(self, redirects: list[Redirect]) -> bool:
        if not (match := self.take(_REDIRECT)):
            return False
        op = match[1] or match[2]
        number = match[0].removesuffix(op)
        if match[0].startswith("{"):
            self.unsettle()
        self.take(_BLANK)
        if op in ("<<", "<<-"):
            if not (delimiter := self.take(_DELIMITER)):
                raise Unreadable("has a here-document with an unusual delimiter")
            redirects.append(Redirect(op, Word("", dynamic=True), None, number))
            name = delimiter[delimiter.lastindex or 0]
            self.heredocs.append(_Heredoc(redirects[-1], name, delimiter.lastindex == 4, self.folders))
        elif (word := self.word()) is None:
            raise self._fail()
        elif op == "<<<" or (op in (">&", "<&") and re.fullmatch(r"\d*-?", word)):
            redirects.append(Redirect(op, finish(word, globs=False), None, number))
        else:
            if op == ">&" and re.search(rf"[$`{UNKNOWN}]|[<>]\(", word):
                raise Unreadable("has a target after >& that bash would expand twice")
            access: Literal["read", "write"] = "read" if op in ("<", "<&") else "write"
            redirects += [Redirect(op, finish(each), access, number) for each in expand_braces(word)]
        return True

    def _bodies(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for redirect, delimiter, expands, folders in waiting:
            body = self._body(delimiter, redirect.op == "<<-", expands)
            folders, self.folders = self.folders, folders
            if expands:
                with self._reading(body):
                    body = self.quoted("")
            redirect.target = finish(body, globs=False)
            for fed, wrappers in self.fed_shells:
                if fed is redirect:
                    self._inline(redirect.target, wrappers, vouched=False)
            self.folders = folders

    def _body(self, delimiter: str, strip_tabs: bool, expands: bool) -> str:
        lines: list[str] = []
        line = ""
        while self.at < len(self.text):
            end = self.text.find("\n", self.at) + 1 or len(self.text)
            line, self.at = line + self.text[self.at : end], end
            if expands and line.endswith("\\\n") and (len(line) - len(line[:-1].rstrip("\\"))) % 2 == 0:
                line = line[:-2]
                continue
            line = line.lstrip("\t") if strip_tabs else line
            if line.removesuffix("\n") == delimiter:
                return "".join(lines)
            if line.startswith(delimiter) and ")" in line and "substitution" in self.within:
                raise Unreadable("has a here-document whose end isn't clear")
            lines.append(line)
            line = ""
        return "".join([*lines, line])

    def _emit(self, command: Command) -> None:
        command.wrappers = (*self.wrappers, *command.wrappers)
        command.before, command.within, command.folders = self.before, self.within, self.folders
        self.commands.append(command)
        if any(_RUNS_ITS_VALUE.match(assignment) for assignment in command.assignments):
            self.script.opaque.append("sets a variable whose value the shell runs")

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
        if name == "set":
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
                    self.script.doubts += [] if name == "read" and "[" not in "".join(argv) else [_NAMES.format(name)]
            if name in _SETS_VARIABLES or (evaluates and len(words) > 1):
                self.unsettle()

    def _shell(self, command: Command, own: Words, text: Word | None) -> None:
        wrappers = (*self.wrappers, *command.wrappers, own)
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
        self.folders = _union(folders, moved) if command.wrappers or "/" in command.argv[0] else moved


_NAMES = "has {} evaluate a name or a number, which can run a command"


def _is_evaluating(text: str) -> bool:
    return text.startswith("-v") or text in ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def _union(first: Folders, second: Folders) -> Folders:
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
