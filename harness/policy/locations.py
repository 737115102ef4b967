"""Which files a path, as an agent wrote it, may reach."""

import fnmatch
import os
import posixpath
import re
import unicodedata
from typing import Literal, NamedTuple

MAX_PATH = 4096
MAX_MATCHES = 5000
_MAX_LISTED = 100_000

Mode = Literal["list", "read", "write", "edit", "remove", "move", "use", "see", "name"]
"""`list` shows names alone. `edit` reads and writes. `remove` and `move` act on a link itself, not on its target.
The last three may not be paths at all: `use` is an argument of a program that isn't known, `see` is one of a program
that changes no files, and `name` is a string in program text."""
MENTIONS = ("use", "see", "name")


class Access(NamedTuple):
    path: str
    mode: Mode
    folder: str | None = "."
    """What a relative path starts from, itself relative to the tool's folder. None if only known at run time."""
    glob: str | None = None
    unknown: bool = False
    """Part of the path is only known at run time."""
    below: tuple[str, ...] = ()
    """Whatever is in the folder, at any depth, is reached too, if it has one of these names."""
    like: str | None = None
    """What is copied here. Only the files below that it has too; and with `glob`, only the names that it matches."""


class Location(NamedTuple):
    """Absolute paths, with `/` between their parts."""

    reached: tuple[str, ...]
    """Each file that a tool might act on."""
    named: tuple[str, ...]
    """Those, and the paths that lead to them before links are followed."""
    certain: bool = True


def slashed(path: str) -> str:
    return path if os.sep == "/" else path.replace(os.sep, "/")


def is_path(text: str) -> bool:
    try:
        return len(os.fsencode(text)) <= MAX_PATH and "\0" not in text
    except UnicodeError:
        return False


def locate(access: Access, cwd: str, sandboxed: bool) -> Location:
    """Where `access` leads. In a sandbox the disk isn't ours to look at, so links and globs stay unresolved."""
    folder = os.path.join(cwd, os.path.expanduser(access.folder or "."))
    certain = not access.unknown and (access.folder is not None or access.path.startswith(("/", "~")))
    paths = [os.path.join(folder, path) for path in _readings(access.path, folder)]
    if sandboxed:
        plain = tuple(dict.fromkeys(_tidy_in_sandbox(path) for path in paths))
        globs = [_tidy_in_sandbox(os.path.join(folder, os.path.expanduser(access.glob)))] if access.glob else []
        certain = certain and slashed(access.path) == access.path  # Only Windows takes a backslash for a separator.
        return Location(plain, (*plain, *globs), certain and not (access.glob and _may_climb(access.glob)))
    if access.glob:
        matches, complete = _expand(access.like, folder) if access.like else ([], True)
        if matches:
            matches = [os.path.join(os.path.dirname(paths[0]), os.path.basename(each)) for each in matches]
        else:
            matches, complete = _expand(access.glob, folder)
        paths = matches + paths if "**" in access.glob or not matches else matches  # zsh lets `**` match no folder.
        certain = certain and complete and not _may_climb(access.glob)
    reached: dict[str, None] = {}
    named: dict[str, None] = {}
    for path in paths:
        tidy = _tidy(path)
        named[tidy] = None
        # The system follows a link before it takes `..`; many tools tidy the path first.
        for each in (path, tidy) if ".." in path else (path,):
            for spelling in (each,) if each.isascii() else (each, _equivalent(each)):
                target = os.path.realpath(spelling)
                entry = _entry(spelling) if target != tidy else target
                named[entry] = None
                if access.mode not in ("remove", "move"):
                    reached[target] = None
                if access.mode in ("remove", "move", "edit"):
                    reached[entry] = None
    return Location(tuple(map(slashed, reached)), tuple(map(slashed, named | reached)), certain)


def _expand(pattern: str, folder: str) -> tuple[list[str], bool]:
    """What a shell glob matches, and whether that is all. `glob.glob` has no bound: `*/../*/../*` takes it for ever."""
    head, slash, rest = slashed(pattern).partition("/")
    if not head or head.startswith("~"):
        folder, head, slash = os.path.join(folder, os.path.expanduser(head or "/")), "", ""
    paths, complete, listed = [folder], True, 0
    for part in (head + slash + rest).split("/"):
        if not re.search(r"[*?\[]", part):
            paths = [os.path.join(path, part) for path in paths]
            continue
        found: list[str] = []
        for path in paths:
            if len(found) > MAX_MATCHES or listed > _MAX_LISTED:
                complete = False
                break
            names = [name for name in _names(path) if name[0] != "." or part[0] == "."]
            listed += len(names) + 5
            found += [os.path.join(path, name) for name in fnmatch.filter(names, part)]
        paths, complete = found[:MAX_MATCHES], complete and len(found) <= MAX_MATCHES
    return list(filter(os.path.lexists, paths)), complete


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _readings(path: str, folder: str) -> list[str]:
    """Tools differ on whether they expand `~` and `$NAME`."""
    readings = [os.path.expanduser(path)]
    if readings[0] != path and (".." in path or os.path.lexists(os.path.join(folder, path.partition("/")[0]))):
        readings.append(path)
    if "$" in path and (expanded := os.path.expanduser(os.path.expandvars(path))) not in readings:
        readings.append(expanded)
    return readings


def _tidy(path: str) -> str:
    tidy = os.path.normpath(path)
    return tidy[1:] if tidy.startswith("//") else tidy


def _tidy_in_sandbox(path: str) -> str:
    return posixpath.normpath(re.sub("^/+", "/", slashed(path)))


def _entry(path: str) -> str:
    """`path` with every link followed but its last part."""
    folder, name = os.path.split(path)
    return os.path.realpath(path) if name in ("", ".", "..") else os.path.join(os.path.realpath(folder), name)


def _may_climb(pattern: str) -> bool:
    """Older shells match `..` with `.*` and `.?`."""
    return any(part[:2] in (".*", ".?", ".[") for part in pattern.split("/")[:-1])


def _equivalent(path: str) -> str:
    """The path that exists under another Unicode spelling of `path`, as some tools and file systems would find it."""
    folder, name = os.path.split(path)
    if path.isascii() or not name or os.path.lexists(path):
        return path
    folder = _equivalent(folder) if folder.count(os.sep) < 200 else folder
    wanted = unicodedata.normalize("NFC", name)
    name = next((each for each in _names(folder) if unicodedata.normalize("NFC", each) == wanted), name)
    return os.path.join(folder, name)
