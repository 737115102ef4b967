"""The small JSON files in which pins, approvals and halts pass between processes."""

import json
import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from harness.errors import StoreError
from harness.evidence.envelope import read_json
from harness.values import Json

VERSION = 1


def read(path: Path) -> Json | None:
    """The file's content, or None if there is no such file."""
    try:
        data = read_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StoreError(f"Can't read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise StoreError(f"{path} isn't valid JSON: {error}. Restore it or delete it.") from None
    if not isinstance(data, dict) or data.get("version") != VERSION:
        raise StoreError(f"{path} isn't in format version {VERSION}. Upgrade harness, or delete the file.")
    return data


def write(path: Path, data: Json, mode: int = 0o600) -> None:
    """Replace the file in one step, so that no reader sees half of it."""
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(json.dumps({"version": VERSION, **data}, indent=2) + "\n")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StoreError(f"Can't write {path}: {error.strerror}.") from None
