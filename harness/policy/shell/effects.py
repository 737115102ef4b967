"""The files and hosts that a command names, and what it would do with them."""

import posixpath
import re
from dataclasses import dataclass, field
from glob import escape
from itertools import pairwise

from harness.policy.hosts import Destination
from harness.policy.locations import MAX_PATH, Access, Mode
from harness.policy.shell import programs
from harness.policy.shell.embedded import script_of, sed_commands
from harness.policy.shell.model import Command, Script, Word
from harness.policy.shell.options import Options, after, has, scan, values
from harness.policy.shell.programs import PROGRAMS, Program
from harness.policy.shell.words import choices
from harness.policy.shell.wrappers import Words, read_find, split_git
from harness.policy.urls import file_of

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_REMOTE = re.compile(r"(?:[^/:@]+@)?(\[[^\]]+\]|[^/:@]+):(?!//)")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/(.*)")
_STRING = re.compile(r"""(?=["'`]([^"'`\s]{1,500})["'`])|(?<![\w./!-])([~/][\w.~/-]{1,500})""")
_WEB_STRING = re.compile(r"""["'`]((?:https?|wss?|ftp)://[^"'`\s/?#]{1,300})""", re.I)
_REROUTES = ("-K", "--config", "--resolve", "--connect-to", "--unix-socket", "-i", "--input-file", "-e", "--execute")
_ATTACHMENT = re.compile(r"(?:[\w.-]*=?@|[\w.-]+=<)([^;]+)")
_NO_ATTACHMENTS = ("-u", "--user", "--data-raw", "--form-string")
_ONLY_EMPTY = re.compile(r"(?:-type d -empty|-empty -type d) -delete")
_MAX_FED = 200
_OUTPUT = "-o -O --output --out --outfile --junitxml --log-dir --logs-dir"
_ALL = ("*",)


@dataclass
class Effects:
    accesses: list[Access] = field(default_factory=list)
    destinations: list[Destination] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    """Text in another language, which the command runs."""

    def add_code(self, code: str, *folders: str | None) -> None:
        """Take in the strings of program text that are URLs or might be paths."""
        self.code.append(code)
        texts = dict.fromkeys(quoted or bare for quoted, bare in _STRING.findall(code))
        self.accesses += [Access(text, "name", folder) for text in texts if "://" not in text for folder in folders]
        urls = dict.fromkeys(_WEB_STRING.findall(code))
        self.destinations += [Destination(url, bool(re.search(r"[{$%]", url))) for url in urls]


def add_effects(script: Script, effects: Effects) -> None:
    start = len(effects.accesses)
    readers = [_Reader(command, effects) for command in script.commands]
    for reader in readers:
        reader.read()
    # In `echo .env | xargs cat`, a name that one command prints is a file that another opens.
    for mode in {each.mode for each in effects.accesses[start:] if each.unknown} - {"list", "name", "see", "use"}:
        for reader in readers:
            reader.printed(mode)
        for word in script.values:
            readers[0].file(word, "see" if mode == "read" else "name")


class _Reader:
    def __init__(self, command: Command, effects: Effects) -> None:
        self.command, self.effects, self.folders = command, effects, command.folders

    def file(self, word: Word, mode: Mode, below: tuple[str, ...] = (), like: str | None = None) -> None:
        if word.text in ("", "-"):
            return
        if word.found:  # The folder itself is only looked through, unless every name will do.
            below, mode = word.found, "edit" if mode == "write" else mode
        for folder in self.folders:
            self.effects.accesses.append(Access(word.text, mode, folder, word.glob, word.dynamic, below, like))

    def url(self, word: Word) -> None:
        if (path := file_of(word.text)) is not None:
            self.file(word._replace(text=path, glob=None), "edit" if self.command.program == "curl" else "use")
        settled = not word.splits and re.match(r"(?:[\w+.-]+://)?[^/:?#]+(?::\d+)?[/?]", word.prefix)
        text = word.prefix if word.dynamic and settled else word.text
        self.effects.destinations.append(Destination(text, word.dynamic and not settled))

    def remote(self, word: Word) -> bool:
        """Take `word` as a URL or `host:path`, if it is one."""
        if match := _REMOTE.match(word.text):
            self.effects.destinations.append(Destination(f"ssh://{match[1]}", word.dynamic and ":" not in word.prefix))
        elif _URL.match(word.text):
            self.url(word)
        elif word.dynamic and "/" not in word.prefix:
            self.elsewhere(word.text)
        return bool(match or _URL.match(word.text))

    def elsewhere(self, what: str) -> None:
        self.effects.destinations.append(Destination(what, unknown=True))

    def read(self) -> None:
        command = self.command
        for redirect in command.redirects:
            if socket := redirect.access and _SOCKET.match(redirect.target.text):
                self.url(redirect.target._replace(text=f"tcp://{socket[1]}:{socket[2]}", prefix=""))
            elif redirect.access:
                self.file(redirect.target, "edit" if redirect.op == "<>" else redirect.access)
        for assignment in command.assignments:
            name, _, value = assignment.partition("=")
            is_proxy = value and re.fullmatch(r"(?:https?|all|ftp)_proxy", name.lower())
            if is_proxy or (command.words and _URL.match(value)):
                self.url(Word(value, dynamic="$" in value))
        if not command.words:
            return
        name, arguments = command.program, command.words[1:]
        if name in PROGRAMS:
            self.known(name, PROGRAMS[name], arguments)
        elif name in ("git", "find", "tar", "dd"):
            getattr(self, name)(arguments)
        else:
            self.other(name, arguments)

    def printed(self, mode: Mode) -> None:
        command = self.command
        for redirect in command.redirects:
            for text in (
                redirect.target.text.split()[:_MAX_FED]
                if redirect.op.startswith("<<") and command.program != "cat"
                else ()
            ):
                self.file(Word(text), "see" if mode == "read" else "name")
        if command.after != "|" and "substitution" not in command.within:
            return
        if command.program == "find":
            for start in read_find(command.words).found:
                self.file(start, mode)
        elif command.program in ("echo", "printf", "ls", "realpath", "readlink"):
            for word in command.words[1:]:
                self.file(word, "see" if mode == "read" else "name")

    def other(self, name: str, arguments: Words) -> None:
        inline = programs.INTERPRETERS.get(name.rstrip("0123456789."), "")
        options, operands = scan(arguments, [*inline.split(), "--title", "--body", "--message"])
        mode: Mode = "edit" if name in ("perl", "ruby") and has(options, "-i") else "use"
        if inline:
            fed = [each.target for each in self.command.redirects if each.op.startswith("<<")]
            for word in (*values(options, inline), *fed):
                self.effects.add_code(word.text, *self.folders)
        for option, value in pairwise(arguments):
            if option.text in _OUTPUT.split() and re.fullmatch(r"[^=:-][^=:]*[./][^=:]*|[./][^=:]*", value.text):
                self.file(value, "write")
        for word in arguments:  # `-ofile`, `-Ifolder`
            if re.fullmatch(r"-[A-Za-z]\S*[./]\S*", word.text) and word.text[:2] not in inline.split():
                self.anything(after(word, 2), "write" if word.text[1] == "o" else "see")
        for value in values(options, _OUTPUT):
            self.file(value, "write" if re.search(r"[./]", value.text) else "use")
        texts = (*inline.split(), "--title", "--body", "--message", "--exclude", "--ignore")
        for word in (*operands, *(value for option, value in options if value and option not in texts)):
            self.anything(word, mode, only_reads=name in programs.ONLY_READ_FILES)

    def anything(self, word: Word, mode: Mode = "use", only_reads: bool = False) -> None:
        """An argument that may be a file or a URL, or hold one: `@file`, `key=file`, `file:target`."""
        if len(word.text) > MAX_PATH:
            return
        if match := re.match(rf"(?:[\w.-]+(?:=| ?@ ?))?(?={_URL.pattern})", word.text):
            self.url(after(word, match.end()))
            return
        self.file(word, "see" if only_reads and mode == "use" else mode)
        if re.search(r"[=@:,]", word.text) and not re.search(r"\s", word.text):
            for part in re.split(r"[=@:,;]", word.text):
                self.file(Word(part), "see" if only_reads else "name")

    def known(self, name: str, facts: Program, arguments: Words) -> None:
        if facts.operands == "text" and not facts.reads:
            return
        into = "-t --target-directory" if name in ("cp", "mv", "ln", "install") else ""
        valued = f"{facts.text} {facts.reads} {facts.writes} {into}".split()
        if name.startswith("ch") and arguments and re.fullmatch(r"-[rwxXst]+", arguments[0].text):
            arguments = (Word("mode"), *arguments[1:])
        options, operands = scan(arguments, valued)
        for option, value in options:
            if value and option not in facts.text.split() + into.split():
                self.file(value, "read" if option in facts.reads.split() else "write" if option in valued else "use")
        if facts.script is not None and not has(options, facts.script):
            suffix = "sed" in name and has(options, "-i") and operands[:1] == [Word("")]  # BSD's `sed -i ''`.
            operands = operands[2 if suffix else 1 :]
        if name.endswith(("sed", "awk")):
            self.script(name, arguments)
        if facts.operands == "url" or facts.operands == "host":
            self.connect(facts, options, operands)
        elif facts.operands != "text":
            mode = "edit" if has(options, facts.edits) else facts.operands
            if mode == "edit" and "z" in name and has(options, "-c -l -t --stdout"):
                mode = "read"
            below: tuple[str, ...] = _ALL if has(options, facts.deep) else ()
            if below and facts.script and mode == "read":
                globs = [word.text for word in values(options, "--include -g --glob") if word.text[:1] != "!"]
                below = tuple(name.rpartition("/")[2] or "*" for glob in globs for name in choices(glob)) or _ALL
                operands = operands or [Word(".")]
            elif mode == "list" and not operands and self.folders != (".",):
                operands = [Word(".")]
            if facts.last == "into":
                self.transfer(name, mode, below, options, operands, values(options, into))
            else:
                for at, word in enumerate(operands):
                    self.file(word, "write" if facts.last and at == 1 else mode, below)

    def script(self, name: str, arguments: Words) -> None:
        """sed and awk can open files from their scripts."""
        for word in script_of(name, arguments):
            if name.endswith("sed"):
                for letter, path in sed_commands(word.text):
                    if letter != "e":
                        self.file(
                            Word(path, dynamic=word.dynamic and "$" in path), "read" if letter in "rR" else "write"
                        )
            elif re.search(r"getline|system|>|\|", word.text):
                self.effects.add_code(word.text, *self.folders)

    def connect(self, facts: Program, options: Options, operands: list[Word]) -> None:
        if facts.operands == "host":
            self.hosts([*operands[:1], *values(options, "-x")], options)
            return
        is_curl = self.command.program == "curl"
        for word in (*operands, *values(options, programs.CURL_HOSTS if is_curl else "")):
            self.url(word)
        for option, value in options:
            if value and option in _REROUTES and not (is_curl and option == "-e"):
                self.elsewhere(f"{option} {value.text}")
                self.file(value, "use")
            elif value and is_curl and option not in _NO_ATTACHMENTS and (match := _ATTACHMENT.match(value.text)):
                self.file(Word(match[1], dynamic=value.dynamic), "read")
            elif value and is_curl and option in ("-b", "--cookie") and "=" not in value.text:
                self.file(value, "read")
        if has(options, "-O --remote-name") if is_curl else not values(options, "-O -P --output-document"):
            for word in operands:
                self.file(Word(posixpath.basename(word.text.partition("?")[0])), "write")

    def hosts(self, words: list[Word], options: Options) -> None:
        """`words` name hosts, and so may ssh's options."""
        for word in (*words, *values(options, "-J")):
            self.url(word if _URL.match(word.text) else word._replace(text=f"tcp://{word.text}"))
        if any(re.match(r"(?i)hostname|proxy", word.text) for word in values(options, "-o")):
            self.elsewhere("-o")
        for word in values(options, "-W -L -R -D") if self.command.program == "ssh" else ():
            self.elsewhere(f"the tunnel {word.text}")

    def transfer(
        self, name: str, mode: Mode, below: tuple[str, ...], options: Options, operands: list[Word], into: list[Word]
    ) -> None:
        if name == "ln" and len(operands) == 1 and not into:
            into = [Word(".")]
        sources, targets = (operands, into) if into else (operands[:-1], operands[-1:])
        if name == "scp":
            self.hosts([], options)
        local = [word for word in sources if not (name in ("rsync", "scp") and self.remote(word))]
        for source in local:
            self.file(source, "move" if has(options, "--remove-source-files") else mode, below)
        for target in targets:
            if name in ("rsync", "scp") and self.remote(target):
                continue
            wipes = any(option.startswith("--del") for option, _ in options)
            self.file(target, "move" if name == "ln" and not below else "write", _ALL if wipes else ())
            for source in sources:
                last = posixpath.basename(source.text if name == "rsync" else source.text.rstrip("/"))
                if below and not source.glob:  # The target may become a copy of the source, or hold one.
                    merges = last in ("", ".") or has(options, "-T --no-target-directory")
                    self.file(target, "write", _ALL if merges else (), source.text)
                if not source.dynamic and last not in ("", ".", ".."):
                    glob = f"{target.glob or escape(target.text)}/{last}" if source.glob or target.glob else None
                    inside = target._replace(text=posixpath.join(target.text, last), glob=glob)
                    like = None if target.glob else source.glob or (source.text if below else None)
                    self.file(inside, "write", below, like)

    def git(self, arguments: Words) -> None:
        own, rest = split_git(arguments)
        settings, _ = scan(own, ["-C", "-c", "--git-dir", "--work-tree"])
        for move in values(settings, "-C --work-tree"):
            self.folders = tuple(
                None
                if move.dynamic or folder is None
                else posixpath.join("" if move.text[:1] == "~" else folder, move.text)
                for folder in self.folders
            )
        action = rest[0].text if rest else ""
        if self.folders != (".",) or action == "clean":
            self.file(Word("."), "write" if action in programs.GIT_CHANGES_THE_TREE else "read")
        for word in values(settings, "--git-dir"):
            self.file(word, "use")
        connects = action in programs.GIT_CONNECTS
        valued = f"{programs.GIT_TEXT} -F --file --output --remote {programs.GIT_CONNECTION * connects}"
        options, operands = scan(rest[1:], valued.split())
        for word in values(options, "--remote --repo"):
            self.remote(word)
        for word in values([*settings, *options], "-c --config"):
            if re.match(r"(?i)[^=]*(?:proxy|insteadof|url|sshcommand)=.", word.text):
                self.elsewhere(f"git -c {word.text}")
        for word in values(options, "-F --file"):
            self.file(word, "use" if action == "config" else "read")
        for word in values(options, "--output"):
            self.file(word, "write")
        if action == "grep" and not has(options, "-e"):
            operands = operands[1:]
        if action in programs.GIT_LISTS or (
            action in ("rm", "restore") and has(options, "--cached --staged") and not has(options, "-W --worktree")
        ):
            return
        for at, word in enumerate(operands):
            may_be_remote = at == 0 or action in ("remote", "submodule") or re.match(r"[\w.-]+(?:@.+:|://)", word.text)
            if connects and may_be_remote and self.remote(word):
                continue
            if action == "clone" and at == 1:
                self.file(word, "write")
            elif action in ("rm", "mv"):
                self.file(word, "remove" if action == "rm" else "move", _ALL)
            elif action in ("restore", "clean"):
                self.file(word, "write")
            else:
                self.anything(word, only_reads=connects or action in programs.GIT_READS)

    def find(self, arguments: Words) -> None:
        search = read_find(self.command.words)
        for start in search.found:
            self.file(start._replace(found=None), "list")
            if Word("-delete") in search.tests:
                only_empty = _ONLY_EMPTY.fullmatch(" ".join(word.text for word in search.tests))
                self.file(start._replace(found=None) if only_empty else start, "remove")
        for test, value in pairwise(search.tests):
            if test.text.startswith(("-fprint", "-fls")):
                self.file(value, "write")

    def tar(self, arguments: Words) -> None:
        if arguments and not arguments[0].text.startswith("-"):
            letters = arguments[0].text
            arguments = (Word("-" + letters.replace("f", "") + "f" * ("f" in letters)), *arguments[1:])
        options, operands = scan(arguments, ["-f", "--file", "-C", "--directory", "--exclude", "-T", "--files-from"])
        creates = has(options, "-c -r -u --create --append --update")
        for word in values(options, "-f --file"):
            self.file(word, "write" if creates else "read")
        for word in values(options, "-T --files-from"):
            self.file(word._replace(dynamic=True), "read")
        for folder in values(options, "-C --directory") or [Word(".")]:
            if has(options, "-x --extract --get"):
                self.file(folder, "write")
            for word in operands if creates else ():
                path = word.text if word.text[:1] == "~" else posixpath.join(folder.text, word.text)
                inside = word if folder.text == "." else Word(path, dynamic=word.dynamic or folder.dynamic)
                self.file(inside, "move" if has(options, "--remove-files") else "read", _ALL)

    def dd(self, arguments: Words) -> None:
        for word in arguments:
            if word.text.startswith(("if=", "of=")):
                self.file(after(word, 3), "read" if word.text[0] == "i" else "write")
            elif word.dynamic and "=" not in word.prefix:
                self.file(word, "edit")
