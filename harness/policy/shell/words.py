"""Reading one shell word: quotes, escapes and expansions.

A word is read into a *marked* string, in which each character that the shell will still act on is replaced by a lone
surrogate. Quoted text is then just itself, and can't be mistaken for a glob or a brace expansion later.
"""

import re
from abc import ABC, abstractmethod
from glob import escape

from harness.policy.shell.model import Script, Unreadable, Word

MAX_WORDS = 1000
_ACTIVE = "*?[]{},"
_MARKS = STAR, _ANY, _SET, _END_SET, _OPEN, _CLOSE, _COMMA = "\ud800\ud801\ud802\ud803\ud804\ud805\ud806"
UNKNOWN, SPLITS = "\ud807", "\ud808"
NUMBER = f"{_SET}0-9{_END_SET}{STAR}"
"""Stands for text that starts with a digit and has no slash, such as a process id or a date."""
_MARK = str.maketrans(_ACTIVE, _MARKS)
_UNMARK = str.maketrans(_MARKS, _ACTIVE, UNKNOWN + SPLITS)
_UNMARK_BRACES = str.maketrans(_MARKS[4:], _ACTIVE[4:])
MARKED = re.compile(f"[{_MARKS}{UNKNOWN}{SPLITS}]")
_RUN_TIME = re.compile(f"[{UNKNOWN}{SPLITS}]")
_WILD = re.compile(f"[{STAR}{_ANY}]")
_PLAIN_SETS = re.compile(rf"(?:[^{_SET}]|{_SET}(?:\w-\w|[\w.])++{_END_SET})*+", re.A)
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_RANGE = re.compile(r"(-?\d{1,9}|[A-Za-z])\.\.(-?\d{1,9}|[A-Za-z])(?:\.\.-?(\d{1,9}))?", re.A)

_BARE = re.compile(r"""[^ \t\n|&;<>()'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_BRACES = re.compile(r"""[^}'"\\$`<>]+|[<>](?!\()""")
_IN_ARITHMETIC = re.compile(r"""[^()'"\\$`]+""")
_BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.S)
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.A)
_PARAMETER = re.compile(r"#?(?:[A-Za-z_]\w*|\d+|[@*#?$!-])(?:\[(?:[@*]|-?\d+)\])?(?=[}:=+?#%/^,-])", re.A)
_SUBSTRING = re.compile(r":(?![-=+?])(?![ \d:-]*\})")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*+)'", re.S)
_ANSI_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{1,2}|u[0-9A-Fa-f]{1,4}|[0-7]{1,3}|.)", re.S)
_ANSI_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_TILDE = re.compile(r"~[+-]?\d+(?![^/])|~-(?![^/])")


class WordReader(ABC):
    text: str
    at: int
    script: Script

    @abstractmethod
    def substitution(self, text: str | None = None) -> str | None:
        """Parse the commands in `text`, or else those up to the closing `)`. Gives their output, if it's certain."""

    @abstractmethod
    def variable(self, name: str) -> str | None:
        """The marked value, if it's certain."""

    @abstractmethod
    def unsettle(self) -> None:
        """Variables may be set in a way that isn't followed."""

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def word(self) -> str | None:
        """The marked word that starts here, if one does."""
        start, parts = self.at, []
        while True:
            if bare := self.take(_BARE):
                parts.append(bare[0].translate(_MARK))
            pair = self.text[self.at : self.at + 2]
            first = pair[:1]
            if first == "'":
                parts.append(self._single_quoted())
            elif first == '"':
                self.at += 1
                parts.append(self.quoted('"', leading=not any(parts)))
            elif pair == "\\\n":
                if self.text[self.at + 2 : self.at + 3] not in " \t\n":
                    raise Unreadable("continues a word on the next line")
                break
            elif first == "\\":
                parts.append(pair[1:] or "\\")
                self.at += len(pair)
            elif first in ("$", "`"):
                parts.append(self._expansion(quoted=False, leading=not any(parts)))
            elif pair in ("<(", ">("):
                self.at += 2
                self.substitution()
                parts.append("/dev/fd/63")
            else:
                break
        if self.at == start:
            return None
        marked = "".join(parts)
        if self.text[start] == "~":
            if marked[:3] in ("~+", "~+/"):
                return "." + marked[2:]
            if _TILDE.match(marked) or self.variable("HOME") is None:
                return UNKNOWN + marked
        return marked

    def quoted(self, end: str, leading: bool = False) -> str:
        """Up to the closing double quote; or, with no `end`, the rest of a here-document."""
        parts = []
        while True:
            if plain := self.take(_IN_QUOTES):
                parts.append(plain[0])
            first, second = self.text[self.at : self.at + 1], self.text[self.at + 1 : self.at + 2]
            if first == end:
                self.at += 1
                return "".join(parts)
            if not first:
                raise Unreadable("has a quote that isn't closed")
            if first == "\\" and second and second in "$`\\\n" + end:
                parts.append(second.strip("\n"))
                self.at += 2
            elif first in '\\"':
                parts.append(first)
                self.at += 1
            else:
                parts.append(self._expansion(quoted=True, leading=leading and not any(parts)))

    def arithmetic(self) -> None:
        """Up to the closing `))`."""
        start, depth = self.at, 0
        while depth or not self.text.startswith("))", self.at):
            first = self.text[self.at : self.at + 1]
            if first in ("$", "`"):
                self._expansion(quoted=True, leading=False)
            elif first == "(" or (first == ")" and depth):
                depth += 1 if first == "(" else -1
                self.at += 1
            elif not self.take(_IN_ARITHMETIC):
                raise Unreadable("has arithmetic that can't be read")
        if re.search(r"[A-Za-z_$`]", self.text[start : self.at]):
            self.script.doubts.append("does arithmetic on a variable, whose value the shell would evaluate")
            self.unsettle()
        self.at += 2

    def _single_quoted(self) -> str:
        start, self.at = self.at + 1, self.text.find("'", self.at + 1) + 1
        if not self.at:
            raise Unreadable("has a quote that isn't closed")
        return self.text[start : self.at - 1]

    def _expansion(self, quoted: bool, leading: bool) -> str:
        start, second, value = self.at, self.text[self.at + 1 : self.at + 2], None
        if self.text[start] == "`":
            if not (match := self.take(_BACKQUOTED)):
                raise Unreadable("has a backquote that isn't closed")
            if '\\"' in match[1] or "\\\n" in match[1]:
                raise Unreadable("has an escape in backquotes that shells read differently")
            value = self.substitution(re.sub(r"\\([$`\\])", r"\1", match[1]))
        elif self.text.startswith("$((", start):
            self.at += 3
            self.arithmetic()
            return UNKNOWN + self.text[start : self.at]
        elif second == "(":
            self.at += 2
            value = self.substitution()
        elif second == "{":
            self.at += 2
            value = self._parameter(quoted)
        elif second == "'" and not quoted:
            return self._ansi()
        elif second == "[" or (second == '"' and not quoted) or self.text.startswith("\\\n", start + 1):
            raise Unreadable(f"uses ${second}")
        else:
            self.at += 1
            if not (name := self.take(_NAME)):
                return "$"
            if not self.text.startswith("\\\n", self.at):
                value = self.variable(name[0])
        source = self.text[start : self.at]
        if value is None or (value[:1] in ("~", "\0") and not leading):
            return UNKNOWN + source + ("" if quoted and "@" not in source else SPLITS)
        if not quoted and (not value or re.search(r"[\s*?\[]", value)):
            return UNKNOWN + source + SPLITS
        return value.replace("\0", ".")

    def _parameter(self, quoted: bool) -> str | None:
        if not (name := self.take(_PARAMETER)) or _SUBSTRING.match(self.text, self.at):
            raise Unreadable("has a ${...} that may evaluate a variable's value")
        start = self.at
        if self.text.startswith(("=", ":="), start):
            self.unsettle()
        while (first := self.text[self.at : self.at + 1]) != "}":
            if first == "\\":
                self.at += 2
            elif first == '"':
                self.at += 1
                self.quoted('"')
            elif first == "'":
                if re.search(r'[$`"}\\]', self._single_quoted()) and quoted:
                    raise Unreadable("has quotes in ${...} that shells read differently")
            elif first in ("$", "`") and not self.text.startswith("$'", self.at):
                self._expansion(quoted, leading=False)
            elif not self.take(_IN_BRACES):
                raise Unreadable("has a ${...} that can't be read")
        self.at += 1
        value, operation = self.variable(name[0]), self.text[start : self.at - 1]
        return _without_suffix(value, operation) if value and operation else None if operation else value

    def _ansi(self) -> str:
        if not (match := self.take(_ANSI)):
            raise Unreadable("has a quote that isn't closed")
        if "\\'" in match[1]:
            self.script.doubts.append("has a quote that sh and bash end at different places")
        return _ANSI_ESCAPE.sub(_unescape, match[1])


def _without_suffix(value: str, operation: str) -> str | None:
    """`${name%.txt}` or `${name%.*}`, if it is certain and can't leave `..` of a hidden file's name."""
    if not re.fullmatch(r"%\.(?:[\w.-]+|\*)", operation) or re.search(rf"(?:^|/)\.(?!\.?/)|{_SET}", value):
        return None
    suffix = re.search(r"\.\w+\Z" if operation == "%.*" else re.escape(operation[1:]) + r"\Z", value)
    return value[: suffix.start()] if suffix else None


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code in _ANSI_LETTERS:
        return _ANSI_LETTERS[code]
    if code[0] in "01234567" or code[1:]:
        number = int(code[1:], 16) if code[0] in "xu" else int(code, 8)
        return chr(number) if 0 < number < 128 else UNKNOWN + match[0]
    return UNKNOWN + match[0] if code in "cUx" else match[0]


def expand_braces(marked: str) -> list[str]:
    """`a{b,c}` as `ab` and `ac`. Innermost braces go first, which gives bash's words though not always its order."""
    if _OPEN not in marked:
        return [marked]
    done: dict[str, None] = {}
    waiting, steps = [marked], 0
    while waiting:
        word = waiting.pop()
        if (steps := steps + 1) > 4 * MAX_WORDS or len(marked) > MAX_WORDS:
            return [UNKNOWN + marked + SPLITS]
        if not (match := _BRACES.search(word)):
            if _OPEN in word or _CLOSE in word:
                return [UNKNOWN + marked + SPLITS if _COMMA in marked or ".." in marked else marked]
            done[word.translate(_UNMARK_BRACES)] = None
            continue
        choices = match[1].split(_COMMA) if _COMMA in match[1] else _sequence(match[1])
        waiting += [word[: match.start()] + choice + word[match.end() :] for choice in reversed(choices)]
    return [word for word in done if word]


def choices(pattern: str) -> list[str]:
    """What the braces in a glob stand for."""
    return [each.translate(_UNMARK) for each in expand_braces(pattern.replace("..", "??").translate(_MARK))]


def _sequence(inside: str) -> list[str]:
    if not (match := _RANGE.fullmatch(inside)) or match[1].isalpha() != match[2].isalpha():
        return ["{" + inside + "}"]
    letters = match[1].isalpha()
    first, last = (ord(end) if letters else int(end) for end in match.groups()[:2])
    way = 1 if last >= first else -1
    numbers = range(first, last + way, way * (int(match[3] or 1) or 1))
    if letters and match[1].isupper() != match[2].isupper():
        raise Unreadable("has a range of letters that takes in punctuation")
    if len(numbers) > MAX_WORDS:
        return [UNKNOWN + inside + SPLITS]
    width = max(len(match[1]), len(match[2])) if re.search(r"\b0\d", f"{match[1]} {match[2]}") else 0
    return [chr(number) if letters else f"{number:0{width}}" for number in numbers]


def finish(marked: str, globs: bool = True) -> Word:
    if marked.isascii() or not MARKED.search(marked):
        return Word(marked)
    text = marked.translate(_UNMARK)
    if _RUN_TIME.search(marked):
        return Word(text, dynamic=True, prefix=MARKED.split(marked, 1)[0], splits=SPLITS in marked)
    if not globs or not (_WILD.search(marked) or 0 <= marked.find(_SET) < marked.rfind(_END_SET)):
        return Word(text)
    return Word(text, escape("/".join(map(_widened, marked.split("/")))).translate(_UNMARK))


def _widened(part: str) -> str:
    """Shells differ on sets such as `[^a]` and `[[:alpha:]]`, from each other and from Python. A star covers them."""
    start, end = part.find(_SET), part.rfind(_END_SET)
    return part if not 0 <= start < end or _PLAIN_SETS.fullmatch(part) else part[:start] + STAR + part[end + 1 :]


def inert(marked: str) -> str:
    """`marked` as an assignment keeps it, with no globs or braces."""
    return marked.translate(str.maketrans(_MARKS, _ACTIVE))
