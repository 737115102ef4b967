"""Self-protection: tools may not read our keys, change our files, or run our commands that grant things."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import settings
from harness.policy.arguments import Reach
from harness.policy.call import Call, Finding
from harness.policy.locations import Access, is_path, locate, slashed
from harness.policy.paths import PathPattern, reaches
from harness.policy.shell import Command
from harness.policy.shell.programs import PROGRAMS

SUBCOMMANDS = ("approve", "pins", "key", "halt", "init", "hook")

_HEX_KEY = re.compile(r"[0-9a-fA-F]{64}")
_PROGRAM = re.compile(r"(?:-m)?harness(?:\.exe|\.cli|\.__main__|[@=].*)?", re.I)
_IN_TEXT = re.compile(
    rf"""\bharness(?:\.exe|\.cli)?[\s"',\[\])`\\]+({"|".join(SUBCOMMANDS)})\b"""
    r"|\b(?:from|import)\s+harness\.(cli|governor|evidence\.keys)\b"
)


def _key_file(setting: str) -> list[Path]:
    given = os.environ.get(setting, "").strip()
    return [Path(given)] if given and not _HEX_KEY.fullmatch(given) else []


def signing_keys() -> list[str]:
    """The private keys that this machine may sign with, in either case."""
    given = os.environ.get(settings.SIGNING_KEY, "").strip()
    keys = [given] if _HEX_KEY.fullmatch(given) else []
    for path in (*_key_file(settings.SIGNING_KEY), settings.keys_folder() / "signing.key"):
        try:
            lines = path.expanduser().read_text(encoding="utf-8-sig", errors="replace").splitlines()
        except (OSError, RuntimeError):
            continue
        keys += [line for line in map(str.strip, lines) if _HEX_KEY.fullmatch(line)]
    return [spelling for key in keys for spelling in (key.lower(), key.upper(), key)]


def _place(path: str | os.PathLike[str], rest: str = "") -> PathPattern:
    absolute = os.path.abspath(os.path.expanduser(path))
    return PathPattern([slashed(absolute), slashed(os.path.realpath(absolute))], rest, broad=True)


class OwnFiles:
    def __init__(self, guarded: Sequence[Path]) -> None:
        self.inline_key = bool(_HEX_KEY.fullmatch(os.environ.get(settings.SIGNING_KEY, "").strip()))
        secret = [settings.keys_folder(), settings.home() / "claude", *_key_file(settings.SIGNING_KEY)]
        self.secret = [_place(path) for path in secret]
        if self.inline_key:
            self.secret.append(PathPattern(["/proc"], "**/environ", broad=True))
        self.public = [_place(settings.keys_folder(), "*.pub")]
        fixed = [settings.home(), settings.audit_root(), settings.active_trace_file(), *_key_file(settings.VERIFY_KEY)]
        self.fixed = [_place(path) for path in (*fixed, *guarded)]
        roots = [root for pattern in (*self.secret, *self.fixed) for root in pattern.roots]
        self._roots = tuple(root + "/" for root in roots)
        self._parts = {part for root in roots for part in root.split("/")} | {"", ".", ".."}

    def may_concern(self, word: str, cwd: str) -> bool:
        """A quick test, which is false for nearly every string that isn't a path."""
        if "/" in word or os.sep in word or word[:1] in "~$" or not word.isascii() or word.lower() in self._parts:
            return True
        return (slashed(cwd).lower() + "/").startswith(self._roots) or os.path.lexists(os.path.join(cwd, word))

    def check(self, reach: Reach, call: Call, cwd: str) -> Iterator[Finding]:
        for access in reach.accesses:
            if access.mode == "list" or not is_path(access.path):
                continue
            if call.sandboxed and not (access.path + (access.folder or "")).count("/") and "~" not in access.path:
                continue
            if call.sandboxed:  # Our files are there only if mounted, and then under their own names.
                access, cwd = access._replace(below=()), call.cwd or "/"
            if finding := self._judge(access, cwd, call.sandboxed):
                yield finding
        if self.inline_key and not call.sandboxed:
            texts = [text for script in reach.scripts for each in script.commands for text in _expanded(each)]
            if any(settings.SIGNING_KEY in text for text in (*reach.code, *texts)):
                yield Finding("self", "deny", "own-files", "It would read the key that signs the evidence.")

    def _judge(self, access: Access, cwd: str, sandboxed: bool) -> Finding | None:
        at, here = locate(access, cwd, sandboxed), None if sandboxed else cwd
        changes = access.mode not in ("read", "see")
        hidden = not at.certain and re.search(
            r"\.phionyx/(?:keys|claude)" if not changes else r"\.phionyx", access.path
        )
        if hidden or any(reaches(each, () if changes else self.public, access, at, here) for each in self.secret):
            return Finding("self", "deny", "own-files", f"{access.path} is or holds a key of the governance layer.")
        if access.mode in ("use", "name"):
            access = access._replace(below=())
        if changes and any(reaches(each, (), access, at, here) for each in self.fixed):
            reason = f"{access.path} is or holds a file of the governance layer, which only a person may change."
            reason += " To read it, use a tool or command that only reads." * (access.mode in ("use", "name"))
            return Finding("self", "deny", "own-files", reason)
        return None


def _expanded(command: Command) -> list[str]:
    """The parts of `command` in which a variable's name gets its value."""
    words = (*command.words, *(redirect.target for redirect in command.redirects))
    return [*command.assignments, *(word.text for word in words if word.dynamic or command.program == "printenv")]


def check_own_commands(reach: Reach) -> Iterator[Finding]:
    found = [_subcommand(command) for script in reach.scripts for command in script.commands]
    found += [match[1] or match[2] for code in reach.code if (match := _IN_TEXT.search(re.sub(r"''|\"\"", "", code)))]
    for name in filter(None, found):
        yield Finding("self", "deny", "own-commands", f"`harness {name}` is for a person to run, not for an agent.")


def _subcommand(command: Command) -> str | None:
    if command.program in PROGRAMS or command.program == "git":
        return None
    # The program may be a launcher that isn't known here, so every word counts.
    for at, word in enumerate(command.words):
        if _PROGRAM.fullmatch(word.text.rpartition("/")[2]):
            after = next((each for each in command.words[at + 1 :] if not each.text.startswith("-")), None)
            runs = at == 0 or command.words[at - 1].text == "-m"
            if after and (after.text in SUBCOMMANDS or (runs and (after.dynamic or after.glob))):
                return None if command.argv[at + 2 :] == ["--help"] else after.text
        elif " " in word.text and command.program not in ("gh", "harness") and (match := _IN_TEXT.match(word.text)):
            return match[1] or match[2]
    return None
