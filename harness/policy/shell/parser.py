"""Bash's grammar, as far as it decides what runs.

Theory of operation. One pass of recursive descent emits each simple command as it is read. Whatever isn't known for
certain to be read as bash reads it raises `Unreadable`, which keeps the commands so far and marks the line opaque.
General-purpose grammars recover and guess instead, and a guess can hide a command.

A variable is followed only from an assignment that is sure to run, or from a `for` list, whose body is read once for
each value. If a line turns out to set variables in any other way, it is read again with none followed.
"""

import re
from functools import lru_cache
from typing import Literal

from harness.policy.shell.model import Command, Redirect, Script, Unreadable, Word
from harness.policy.shell.tracker import DECLARES, MAX_DEPTH, Folders, Heredoc, Tracker, Unsettled, union
from harness.policy.shell.words import MARKED, UNKNOWN, expand_braces, finish, inert

MAX_LENGTH = 1_000_000
MAX_COMMANDS = 2000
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
    except Unsettled:
        return _Parser(line, folder, follow=False).run()


_remembered = lru_cache(maxsize=256)(_parse)


class _Parser(Tracker):
    def run(self) -> Script:
        self._whole(self.text)
        self._disown_what_may_be_skipped()
        return self.script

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

    def _whole(self, text: str) -> None:
        with self._reading(text):
            try:
                self._list("")
                self._bodies()
            except Unreadable:
                self._salvage(text)
                raise

    def _salvage(self, text: str) -> None:
        """Read roughly what couldn't be read exactly, so that one odd construct hides nothing from a deny list."""
        if "salvage" in self.within or len(self.within) >= MAX_DEPTH - 1:
            return
        plain = re.sub(r"""\\\n|\$?["']|\\""", "", text)
        with self._inside("salvage"):
            reasons = len(self.script.opaque)
            for piece in re.split(r"\$?\(|[\n;&|)`]", plain)[:MAX_COMMANDS]:
                with self._reading(re.sub(r"^(?:\s*(?:then|do|else|elif|if|while|until|[{!])\s)+|\$\[|#", " ", piece)):
                    self._simple()
            del self.script.opaque[reasons:]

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
            seen = union(seen, self.folders)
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
            self.folders = union(folders, self.folders)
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
            self.folders = union(folders, self.folders)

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
                self.script.values += map(finish, values)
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
            self.folders = union(self.folders, (None,))
            for command in self.commands[start:]:
                command.folders = union(command.folders, (None,))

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
            if (not words or words[0].text in DECLARES) and (match := self.take(_ASSIGNMENT)):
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
            self.script.values.append(finish(value))
            sure = (
                not self.within and self.before in ("", ";", "&&") and not (self.before == "&&" and "||" in self.text)
            )
            if name in self.values:
                self.unsettle()
            if self.follow and sure and (not words or words == [Word("export")]) and UNKNOWN not in value:
                self._assign(name, value)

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
            if self.text.startswith("[", self.at) or (word := self.word()) is None:
                raise self._fail()
            self.script.values.append(finish(word))

    def _redirect(self, redirects: list[Redirect]) -> bool:
        if not (match := self.take(_REDIRECT)):
            return False
        op = match[1] or match[2]
        number = match[0].removesuffix(op)
        if match[0].startswith("{"):
            self.script.doubts.append("sets a variable from a redirect")
            self.unsettle()
        self.take(_BLANK)
        if op in ("<<", "<<-"):
            if not (delimiter := self.take(_DELIMITER)):
                raise Unreadable("has a here-document with an unusual delimiter")
            redirects.append(Redirect(op, Word("", dynamic=True), None, number))
            name = delimiter[delimiter.lastindex or 0]
            self.heredocs.append(Heredoc(redirects[-1], name, delimiter.lastindex == 4, self.folders))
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
