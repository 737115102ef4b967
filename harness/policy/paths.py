"""The `paths` section."""

import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from pydantic import field_validator

from harness.policy.call import Finding
from harness.policy.locations import MAX_MATCHES, MENTIONS, Access, Location, is_path, locate, slashed
from harness.policy.scopes import Lists, Scope

_WILDCARD = re.compile(r"[*?\[]")
_GLOB_PART = re.compile(r"(?<![^/])\*\*/|/\*\*$|\*+|\?|\[!?[^\]/]+\]|.", re.S)
_VARIABLE = re.compile(r"\$\{?([A-Z_]+)\}?(?=/|$)")
_DEVICE = re.compile(r"/dev/(?:null|zero|u?random|tty|stdin|stdout|stderr|fd/\d+)")
_SANDBOX_NOTE = "The tool's files are in a sandbox: `..` and `~` were resolved, links and globs were not."


class PathScope(Scope):
    @field_validator("allow", "ask", "deny", "unless")
    @classmethod
    def _known_variables(cls, patterns: list[str] | None) -> list[str] | None:
        for pattern in patterns or ():
            if (match := _VARIABLE.match(pattern)) and match[1] not in ("CWD", "TMP", "HOME"):
                raise ValueError(f"{pattern}: a path may start with ~, $CWD or $TMP, but not with ${match[1]}.")
            if pattern.startswith("!"):
                raise ValueError(f"{pattern}: put exceptions under `unless`.")
            if "\\" in pattern and os.sep == "/":
                raise ValueError(f"{pattern}: write paths with / between their parts.")
            if re.search(r"\{.*,.*\}", pattern):
                raise ValueError(f"{pattern}: braces aren't expanded. Write one pattern for each choice.")
            try:
                PathPattern([""], pattern, broad=False)
            except re.error as error:
                raise ValueError(f"{pattern}: {error.msg}.") from None
        return patterns


class Paths(PathScope):
    read: PathScope = PathScope()
    """For reading alone."""
    write: PathScope = PathScope()
    """For creating, changing and deleting alone."""


class PathPattern:
    """Matches a file or folder and all that is in it."""

    def __init__(self, roots: Sequence[str], rest: str, broad: bool) -> None:
        """`roots` are literal. A `broad` pattern ignores case, as some file systems do."""
        self.roots = [_fold(root.rstrip("/"), broad) for root in dict.fromkeys(roots)]
        self.places = list(roots)
        self.rest, self.broad = _fold(rest, broad), broad
        start = "|".join(map(re.escape, self.roots))
        tail = "".join(map(_translate, _GLOB_PART.findall("/" + self.rest))) if rest else ""
        self._match = re.compile(rf"(?:{start}){tail}(?:/|\Z)", re.S).match

    def covers(self, path: str) -> bool:
        return self._match(_fold(path, self.broad)) is not None

    def lies_below(self, folder: str, access: Access, cwd: str, must_exist: bool) -> bool:
        """Whether something that this matches is in a known place inside `folder`."""
        start = folder.rstrip("/") + "/"
        if self.rest.startswith("**/"):  # It could be in any folder, so only a search for such a name counts.
            here = _fold(start, True)
            nested = any(here.startswith(root + "/") or root.startswith(here) for root in self.roots)
            return nested and _any_named([self.rest[3:]], [name for name in access.below if name.strip("*.")])
        for place in self.places:
            if not _fold(place + "/", True).startswith(_fold(start, True)):
                continue
            if access.like is not None:
                source = os.path.join(cwd, os.path.expanduser(access.folder or "."), os.path.expanduser(access.like))
                if access.glob:
                    source = os.path.join(os.path.dirname(source), os.path.basename(folder))
                if os.path.lexists(os.path.join(source, place[len(start) :])):
                    return True
            elif must_exist and not os.path.lexists(place):
                continue
            elif self.rest or "*" in access.below or not must_exist:
                last = self.rest.rpartition("/")[2] or "*"
                if any(_overlap(last, name) for name in access.below):
                    return True
            elif _may_hold(place, access.below) or _any_named(place[len(start) :].split("/"), access.below):
                return True
        return False

    def may_cover(self, pattern: str) -> bool:
        """Whether a glob that can't be expanded here names something that this matches."""
        parts = _fold(pattern, True).split("/")
        for root in self.roots:
            own = [*root.split("/"), *self.rest.split("/")] if root else self.rest.split("/")
            own = [part for part in own if part != "**" and part]
            starts = range(1, len(parts)) if "**/" in self.rest or not root else (1,)
            if any(len(parts) - at >= len(own) and all(map(_expands_to, parts[at:], own)) for at in starts):
                return True
        return False


def _any_named(names: Sequence[str], globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs for name in names)


def _may_hold(folder: str, globs: Sequence[str]) -> bool:
    """Whether something in `folder` has one of these names, or it is too large to tell."""
    seen = 0
    for _, folders, files in os.walk(folder):
        seen += len(folders) + len(files)
        if seen > MAX_MATCHES or _any_named([*folders, *files], globs):
            return True
    return False


def _fold(path: str, broad: bool) -> str:
    path = path if path.isascii() else unicodedata.normalize("NFC", path)
    return path.lower() if broad else path


def _translate(part: str) -> str:
    if len(part) > 2 and part[0] == "[":
        inside = re.sub(r"([\\\[^&~|])", r"\\\1", part[1:-1])
        return f"[^/{inside[1:]}]" if inside[0] == "!" and inside[1:] else f"[{inside}]"
    if part[0] == "*" and part != "**/":
        return "[^/]*"
    return {"**/": "(?:.*/)?", "/**": "", "?": "[^/]"}.get(part, re.escape(part))


def _overlap(first: str, second: str) -> bool:
    """Whether some name might match both globs."""
    if not (_WILDCARD.search(first) and _WILDCARD.search(second)):
        return fnmatchcase(first, second) or fnmatchcase(second, first)
    (start, *_, end), (other_start, *_, other_end) = (re.split(r"[*?\[\]]", each) for each in (first, second))
    starts = start.startswith(other_start) or other_start.startswith(start)
    return starts and (end.endswith(other_end) or other_end.endswith(end))


def _expands_to(shell_glob: str, pattern: str) -> bool:
    return _overlap(shell_glob, pattern) and (shell_glob.startswith(".") or not pattern.startswith("."))


def compile_path(text: str, broad: bool, base: str, cwd: str, sandboxed: bool) -> PathPattern:
    text, any_case = slashed(text.strip()), broad or (os.name == "nt" and not sandboxed)
    if text.startswith("**"):
        return PathPattern([""], text.rstrip("/"), any_case)
    starts = [base]
    if variable := _VARIABLE.match(text):
        text = text[variable.end() :].lstrip("/")
        starts = {"CWD": [cwd], "TMP": [tempfile.gettempdir(), "/tmp"], "HOME": ["~"]}[variable[1]]
    elif text.partition("/")[0] == "~":
        starts, text = ["~"], text[1:].lstrip("/")
    if sandboxed and broad and starts == ["~"]:
        starts = ["~", "/root", *(f"/home/{user}" for user in ("agent", "user", "ubuntu", "nonroot"))]
    wildcard = _WILDCARD.search(text)
    cut = text.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(text)
    literal = [os.path.join(os.path.expanduser(start), os.path.expanduser(text[:cut])) for start in starts]
    roots = [os.path.normpath(path) for path in literal]
    if not sandboxed:
        roots += [os.path.realpath(path) for path in literal]
    return PathPattern([slashed(root) for root in roots], text[cut:].rstrip("/"), any_case)


def reaches(pattern: PathPattern, unless: Sequence[PathPattern], access: Access, at: Location, cwd: str | None) -> bool:
    """Whether `access` touches something that `pattern` matches. `cwd` is None in a sandbox."""
    names = [f"{path}/{name}" for path in at.reached for name in access.below if name != "*"]
    for path in (*at.named, *names):
        if pattern.covers(path) and not any(each.covers(path) for each in unless):
            return True
    if not access.below or not at.certain:
        return False
    must_exist = cwd is not None and access.mode != "write"
    return any(pattern.lies_below(path, access, cwd or "", must_exist) for path in at.reached)


class PathRules:
    def __init__(self, section: Paths, base: str) -> None:
        self._section, self._base = section, base
        scopes = (section, section.read, section.write)
        self.active = any(scope.allow is not None or scope.ask or scope.deny for scope in scopes)
        self.admits_writes = section.allow is not None or section.write.allow is not None
        # Links in patterns are followed once, so that an agent can't widen an allowed folder by replacing it.
        self._pattern = lru_cache(maxsize=4096)(compile_path)
        self._lists = lru_cache(maxsize=64)(self._compile)

    def _compile(self, cwd: str, sandboxed: bool) -> list[Lists[PathPattern]]:
        def compile(text: str, broad: bool) -> PathPattern:
            return self._pattern(text, broad, cwd if sandboxed else self._base, cwd if "CWD" in text else "", sandboxed)

        section = self._section
        scopes = {"paths": section, "paths.read": section.read, "paths.write": section.write}
        return [Lists(name, scope, compile) for name, scope in scopes.items()]

    def check(self, accesses: Sequence[Access], opaque: Sequence[str], cwd: str, sandboxed: bool) -> Iterator[Finding]:
        scopes = self._lists(cwd, sandboxed)
        for access in accesses:
            if not is_path(access.path):
                if access.mode not in MENTIONS:
                    yield Finding("paths", "deny", "paths.invalid", f"{access.path[:80]!r} can't be a path.")
            elif not _DEVICE.fullmatch(access.path):
                at = locate(access, cwd, sandboxed)
                for lists, listed in _concerned(scopes, access, at, sandboxed):
                    if lists:
                        yield from _judge(lists, listed, access, at, None if sandboxed else cwd)
        for why in opaque:  # Last, so that a refusal gives the definite reason if there is one.
            yield from (lists.unknown(why) for lists in scopes if lists)
        if accesses:
            yield Finding("paths", "allow", "paths.sandbox", _SANDBOX_NOTE) if sandboxed else Finding("paths")


def _concerned(
    scopes: list[Lists[PathPattern]], access: Access, at: Location, sandboxed: bool
) -> list[tuple[Lists[PathPattern], bool]]:
    """The scopes that judge `access`, and whether the allow list of each has a say."""
    every, read, write = scopes
    match access.mode:
        case "read":
            return [(every, True), (read, True)]
        case "list":
            shows_content = sandboxed or read.allow is not None or any(map(os.path.isdir, at.reached))
            return [(every, True), (read, True)] if shows_content else [(every, True)]
        case "write" | "remove":
            return [(every, True), (write, True)]
        case "edit" | "move":
            return [(every, True), (read, False), (write, True)]
    if access.mode == "name":  # Programs are full of strings such as "/" and "/api/items".
        listed = not sandboxed and bool(re.search(r"/\.?\w", access.path)) and any(map(os.path.lexists, at.named))
    else:
        listed = not at.certain or _is_file_name(access.path, at, sandboxed)
    return [(every, listed), (read, listed), *([] if access.mode == "see" else [(write, False)])]


def _is_file_name(text: str, at: Location, sandboxed: bool) -> bool:
    if sandboxed:
        return "://" not in text and (text.startswith(("~", ".")) or "/" in text)
    folders = [os.path.dirname(path) for path in at.reached if "/" in text]
    return any(map(os.path.lexists, at.named)) or any(each != "/" and os.path.isdir(each) for each in folders)


def _judge(lists: Lists[PathPattern], listed: bool, access: Access, at: Location, cwd: str | None) -> Iterator[Finding]:
    if lists.name == "paths.write" and access.mode in MENTIONS:
        access = access._replace(below=())
    for action, text, pattern in lists.held:
        if reaches(pattern, lists.unless, access, at, cwd):
            yield lists.matched(action, _describe(access, at), text)
            return
        if cwd is None and access.glob and any(map(pattern.may_cover, at.named)):
            yield lists.unknown(f"{access.path} can't be expanded in a sandbox, and may match {text}.", listed=False)
    listed = listed and lists.allow is not None
    if not at.certain:
        if listed or access.mode not in (*MENTIONS, "list"):
            what = access.path if access.folder is not None or access.unknown else f"The folder of {access.path}"
            yield lists.unknown(f"{what} is only known at run time.", listed)
    elif listed and not all(any(pattern.covers(path) for pattern in lists.allow or ()) for path in at.reached):
        yield lists.outside(f"{_describe(access, at)} is outside the allowed paths.")


def _describe(access: Access, at: Location) -> str:
    shown = "" if len(at.reached) > 1 or at.reached[0] == access.path else f" ({at.reached[0]})"
    return f"{access.path}{shown}{' with what is in it' if access.below else ''}"
