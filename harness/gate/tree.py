"""A project's files at one moment.

Theory of operation. Git says only which files belong to the project; their content is hashed here. So a tree that was
dirty to begin with, commits, stashes, `assume-unchanged` and a folder with no git are all the same case, no filter or
hook of the repository runs, and nothing is written to it. A file is read again only when its size, inode, mtime or
ctime has changed, and no program can set a ctime back.
"""

import gzip
import hashlib
import json
import os
import re
import stat
import subprocess
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from harness import settings
from harness.gate.inventory import EMPTY, Inventory, Weakening, may_hold_tests, take_inventory, weakenings
from harness.values import canonical, sha256

FILE_LIMIT = 200_000
FORMAT = 1
_READ_LIMIT = 4 << 20
_COARSEST_CLOCK_NS = 2 * 10**9
BY_PRODUCT_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".phionyx", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}
    | {".tox", ".nox", ".venv", "venv", "node_modules", "htmlcov", ".nyc_output", ".gradle", "target", "Testing"}
)
_BY_PRODUCT = re.compile(
    rf"(?:^|/)(?:(?:{'|'.join(map(re.escape, BY_PRODUCT_FOLDERS))}|[^/]+\.egg-info)/"
    r"|\.claude/worktrees/|(?:\.coverage(?:\.[^/]+)?|\.DS_Store|\.claude/settings\.local\.json|[^/]+\.(?:pyc|swp|eval))$)"
)

_WORKTREE = re.compile(r".*/\.claude/worktrees/[^/]+")

Change = Literal["added", "modified", "deleted"]


class File(NamedTuple):
    content: str
    inventory: Inventory = EMPTY
    touched: int = 0
    """When it was last written, in nanoseconds."""
    identity: str = ""
    """What `stat` said when it was hashed; empty if it was so fresh that another write might not show."""


@dataclass(frozen=True)
class Tree:
    files: dict[str, File]
    head: str | None = None
    """The commit that is checked out."""

    @cached_property
    def fingerprint(self) -> str:
        return sha256(canonical({path: file.content for path, file in self.files.items()}))

    def changes_since(self, earlier: "Tree") -> dict[str, Change]:
        changes: dict[str, Change] = dict.fromkeys(earlier.files.keys() - self.files.keys(), "deleted")
        for path, file in self.files.items():
            if path not in earlier.files:
                changes[path] = "added"
            elif earlier.files[path].content != file.content:
                changes[path] = "modified"
        return dict(sorted(changes.items()))

    def weakened_since(self, earlier: "Tree", changed: Collection[str]) -> list[Weakening]:
        before, after = ({p: t.files[p].inventory for p in changed if p in t.files} for t in (earlier, self))
        return list(weakenings(before, after))


class Files(Protocol):
    """Where an agent's files are."""

    @property
    def folder(self) -> str:
        """Where the agent works."""

    @property
    def root(self) -> str:
        """Where the paths of a tree start."""

    def locate(self, path: str) -> str | None:
        """An absolute path as a tree would name it. None if it is outside."""

    def read(self, baseline: Tree | None = None) -> Tree | None:
        """The files now; None if they can't be listed. What `baseline` knows needn't be read again."""

    def touched(self, path: str) -> int | None:
        """When a file that no tree lists was last written, in nanoseconds. None if there is no such file."""

    def text(self, path: str) -> str:
        """A small file's content, or nothing."""

    def commits(self, since: str | None) -> list[str]:
        """Hash and subject of each commit after `since`."""


def inside(root: str, path: str) -> str | None:
    """`path` relative to `root`, unless it leads out."""
    full = Path(os.path.normpath(os.path.join(root, path)))
    return full.relative_to(root).as_posix() if full.is_relative_to(root) else None


def worktree_of(root: str, path: str) -> str | None:
    """The checkout that holds `path`, if it is one of those that Claude Code makes inside the project."""
    found = _WORKTREE.match(path.replace(os.sep, "/"), len(root)) if path.startswith(root + os.sep) else None
    return path[: found.end()] if found else None


def is_by_product(path: str) -> bool:
    return _BY_PRODUCT.search(path) is not None


class Folder:
    """Files on this machine: the repository that holds `folder`, or else the folder."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = os.path.realpath(folder)
        self._last: Tree | None = None

    @cached_property
    def root(self) -> str:
        top = (_git(self.folder, "rev-parse", "--show-toplevel") or "").rstrip("\n")
        if not top or Path(top) in (Path(self.folder), Path.home().resolve()):
            return self.folder
        return self.folder if self._ignored() else os.path.realpath(top)

    def read(self, baseline: Tree | None = None) -> Tree | None:
        own = tuple(os.path.join(os.path.realpath(each), "") for each in (settings.home(), settings.audit_root()))
        paths = set[str]()
        for path in _list(self.root, "", use_git=self.root != self.folder or not self._ignored()):
            paths.add(path)
            if len(paths) > FILE_LIMIT:
                return None
        known = earlier.files if (earlier := self._last or baseline) else {}
        files, settled = {}, time.time_ns() - _COARSEST_CLOCK_NS
        for path in paths:
            full = f"{self.root}{os.sep}{path}"
            if not full.startswith(own) and (file := _measure(full, path, known.get(path), settled)):
                files[path] = file
        now = Tree(files, (_git(self.root, "rev-parse", "-q", "--verify", "HEAD") or "").strip() or None)
        if now != self._last:  # An equal one has its fingerprint already.
            self._last = now
        return self._last

    def locate(self, path: str) -> str | None:
        real = os.path.realpath(path.replace("\0", ""))
        return None if worktree_of(self.root, real) else inside(self.root, real)

    def touched(self, path: str) -> int | None:
        try:
            found = os.stat(os.path.join(self.folder, os.path.expanduser(path)))
        except (OSError, ValueError):
            return None
        return max(found.st_mtime_ns, found.st_ctime_ns)

    def text(self, path: str) -> str:
        file = Path(self.folder, path)
        readable = os.path.isfile(file) and os.access(file, os.R_OK) and file.stat().st_size <= _READ_LIMIT
        return file.read_text(encoding="utf-8-sig", errors="replace") if readable else ""

    def commits(self, since: str | None) -> list[str]:
        span = f"{since}..HEAD" if since else "HEAD"
        return (_git(self.root, "log", "-50", "--no-show-signature", "--format=%h %s", span, "--") or "").splitlines()

    def _ignored(self) -> bool:
        nested = not os.path.exists(os.path.join(self.folder, ".git"))
        return nested and _git(self.folder, "check-ignore", "-q", ".") is not None


def _git(folder: str, *arguments: str) -> str | None:
    """None where there is no git, no repository, or no answer."""
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    try:
        ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if ran.returncode else os.fsdecode(ran.stdout)


def _list(folder: str, prefix: str, use_git: bool = True) -> Iterator[str]:
    listing = _git(folder, "ls-files", "-zcot", "--stage", "--exclude-standard") if use_git else None
    if listing is None:
        yield from (prefix + path for path in _walk(folder) if not is_by_product(path))
        return
    for line in listing.split("\0")[:-1]:
        tracked = not line.startswith("? ")
        path = line.partition("\t")[2] if tracked else line[2:]
        if not tracked and is_by_product(path):
            continue
        if path.endswith("/") or (tracked and line.startswith("160000", 2)):  # A repository inside this one.
            inner = os.path.join(folder, path)
            yield from _list(inner, f"{prefix}{path.rstrip('/')}/", os.path.exists(os.path.join(inner, ".git")))
        else:
            yield prefix + path


def _walk(folder: str) -> Iterable[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in BY_PRODUCT_FOLDERS]
        prefix = Path(parent).relative_to(folder).as_posix()
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)


def _measure(full: str, path: str, known: File | None, settled: int) -> File | None:
    try:
        found = os.lstat(full)
    except OSError:
        return None
    identity = f"{found.st_size} {found.st_ino} {found.st_mtime_ns} {found.st_ctime_ns}"
    if known and known.identity == identity:
        return known
    data, inventory = identity.encode(), EMPTY
    try:
        if stat.S_ISLNK(found.st_mode):
            data = b"link " + os.fsencode(os.readlink(full))
        elif not stat.S_ISREG(found.st_mode):
            return None
        elif found.st_size <= _READ_LIMIT:
            with open(full, "rb", buffering=0) as file:
                data = file.readall()
            if may_hold_tests(path):
                inventory = take_inventory(path, data.decode("utf-8-sig", "replace"))
    except OSError:
        pass  # A file that can't be read, like a huge one, is known by what `stat` says.
    content = hashlib.sha256(data).hexdigest()[:32] + ("x" if found.st_mode & stat.S_IXUSR else "")
    touched = max(found.st_mtime_ns, found.st_ctime_ns)
    return File(content, inventory, touched, identity if touched < settled else "")


def save(tree: Tree, root: str) -> str:
    """Keep a baseline for other processes, under the hash that this returns. The hash is what gets signed."""
    data = canonical({"format": FORMAT, "head": tree.head, "files": tree.files})
    path = _stored(name := sha256(data))
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(gzip.compress(data, 1))
    draft.replace(path)
    _pointer(root).write_text(name, encoding="utf-8")
    return name


def latest(root: str) -> Tree | None:
    """The last baseline of this project, which spares the next conversation from reading every file again."""
    return load(_pointer(root).read_text(encoding="utf-8")) if _pointer(root).is_file() else None


def load(name: str) -> Tree | None:
    """None if it is gone or was altered."""
    try:
        data = gzip.decompress(_stored(name).read_bytes())
    except (OSError, EOFError, zlib.error):
        return None
    if sha256(data) != name:
        return None
    kept = json.loads(data)
    if kept["format"] != FORMAT:
        return None
    files = {
        path: File(content, Inventory(tuple(tests), skips), touched, identity)
        for path, (content, (tests, skips), touched, identity) in kept["files"].items()
    }
    return Tree(files, kept["head"])


def _pointer(root: str) -> Path:
    return _stored(sha256(os.fsencode(root))).with_suffix("").with_suffix(".latest")


def _stored(name: str) -> Path:
    return settings.home() / "trees" / f"{name.partition(':')[2]}.json.gz"
