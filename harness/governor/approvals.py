"""Deferred calls, and the grants that `harness approve` makes for them.

Theory of operation. A deferred call leaves `ID.request` under `~/.phionyx/approvals/`. Approving it writes `ID.grant`.
The governor that next meets the same call takes the grant by renaming it, which only one process can do. The id is
short enough to type, so both files carry the call's whole fingerprint, and that is what is compared.
"""

import getpass
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from uuid import uuid4

from harness import settings
from harness.errors import ConfigError, StoreError
from harness.governor import files
from harness.values import Json

REQUEST_SECONDS = 24 * 3600
GRANT_SECONDS = 3600


def request(fingerprint: str, about: Json) -> str:
    """Leave a call for a person to approve, and return its id. `about` must be free of secrets."""
    path = _path(fingerprint, "request")
    _sweep(path.parent)
    if (earlier := _live(path)) and earlier["fingerprint"] != fingerprint:
        raise StoreError(f"Another call is waiting for approval under the id {path.stem}.")
    files.write(path, {**about, "id": path.stem, "fingerprint": fingerprint, **_term(REQUEST_SECONDS)})
    return path.stem


def waiting() -> list[Json]:
    """The requests that can still be approved, oldest first."""
    return sorted(filter(None, map(_live, _folder().glob("*.request"))), key=lambda each: each["at"])


def find(id: str) -> Json:
    matching = [each for each in waiting() if id and each["id"].startswith(id.lower())]
    if len(matching) != 1:
        count = "More than one call" if matching else "No call"
        raise ConfigError(f"{count} is waiting under the id {id!r}. `harness approve` lists those that are.")
    return matching[0]


def grant(asked: Json) -> None:
    try:
        user = getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        user = "unknown"
    given = {"fingerprint": asked["fingerprint"], "rules": asked["rules"], "by": f"harness approve ({user})"}
    files.write(_path(asked["fingerprint"], "grant"), given | _term(GRANT_SECONDS))
    dismiss(asked["fingerprint"])


def dismiss(fingerprint: str) -> None:
    _path(fingerprint, "request").unlink(missing_ok=True)


def granted(fingerprint: str, rules: list[str]) -> bool:
    return _covers(_live(_path(fingerprint, "grant")), fingerprint, rules)


def take(fingerprint: str, rules: list[str]) -> Json | None:
    """Use up the grant for this call, if there is one and the person was shown each rule that now holds it."""
    if not granted(fingerprint, rules):
        return None
    taken = _folder() / f"{uuid4().hex}.taken"
    try:
        _path(fingerprint, "grant").rename(taken)
    except FileNotFoundError:
        return None
    given = _live(taken)
    taken.unlink(missing_ok=True)
    return given if _covers(given, fingerprint, rules) else None


def _covers(given: Json | None, fingerprint: str, rules: list[str]) -> bool:
    return given is not None and given["fingerprint"] == fingerprint and set(rules) <= set(given["rules"])


def _folder() -> Path:
    return settings.home() / "approvals"


def _path(fingerprint: str, state: str) -> Path:
    return _folder() / f"{fingerprint.removeprefix('sha256:')[:10]}.{state}"


def _term(seconds: float) -> Json:
    return {"at": datetime.now(UTC).isoformat(), "expires": time.time() + seconds}


def _live(path: Path) -> Json | None:
    data = files.read(path)
    return data if data and data["expires"] > time.time() else None


@cache
def _sweep(folder: Path) -> None:
    """Once in a process, clear away what has expired."""
    for path in folder.glob("*.*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - REQUEST_SECONDS:
                path.unlink()
