"""Writing a log whole or not at all, and without holding its samples.

Inspect's own writer keeps every sample's summary in memory and takes about a millisecond for each, so a converted chain
goes straight into the archive that its readers expect.
"""

import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import fsspec
from inspect_ai.log import EvalLog, EvalSample, condense_sample
from pydantic_core import to_json

from harness.errors import ConfigError, HarnessError, StoreError
from harness.evals.convert.archive import Archive
from harness.evals.convert.samples import summary
from harness.evidence.traces import is_one_name
from harness.values import Json

SUMMARIES = "summaries.json"
_BUFFER = 1 << 18


def log_location(logs_dir: str | os.PathLike[str], task: str, run_id: str) -> str:
    for what, name in (("task name", task), ("trace id", run_id)):
        if not is_one_name(name):
            raise ConfigError(f"{name!r} can't be a {what} here: it must be the name of one file or folder.")
    folder = os.fspath(logs_dir)
    if "://" in folder:
        return f"{folder.rstrip('/')}/{task}/{run_id}.eval"
    return str(Path(folder).expanduser() / task / f"{run_id}.eval")


@contextmanager
def replacing(location: str) -> Iterator[Path]:
    """A local path to write to, which takes the place of `location` only if the block succeeds."""
    try:
        if "://" in location and not location.startswith("file://"):
            system, path = fsspec.core.url_to_fs(location)
            with tempfile.TemporaryDirectory() as scratch:
                yield (draft := Path(scratch, "draft"))
                system.put_file(str(draft), path)
            return
        target = Path(location.removeprefix("file://")).expanduser().resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            yield (draft := Path(scratch, "draft"))
            with open(draft, "r+b") as file:
                os.fsync(file)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise StoreError(f"The log can't be written to {location}: {error.strerror or error}.") from error


@contextmanager
def reading(location: str) -> Iterator[None]:
    """Give a name to whatever Inspect's readers raise: zip, JSON, pydantic and each file system have their own."""
    try:
        yield
    except HarnessError:
        raise
    except FileNotFoundError:
        raise ConfigError(f"There is no log at {location}.") from None
    except Exception as error:
        raise StoreError(f"{location} can't be read as an Inspect log: {str(error)[:300] or repr(error)}") from error


def member(sample: Json) -> str:
    return f"samples/{sample['id']}_epoch_1.json"


def encode(sample: Json, *, indent: int | None = None) -> bytes:
    """With `indent`, it is for a terminal, and so in ASCII."""
    data = to_json(sample, indent=indent, ensure_ascii=bool(indent))
    if b'"attachment://' in data or b'"tc://' in data:  # Inspect would take this text for one of its references.
        escaped = condense_sample(EvalSample.model_validate(sample))
        return escaped.model_dump_json(indent=indent, ensure_ascii=bool(indent), exclude_none=True).encode()
    return data


def write_archive(path: Path, samples: Iterable[Json], header: Callable[[], EvalLog]) -> None:
    """`header` is called when the samples have run out."""
    with (
        open(path, "wb", buffering=_BUFFER) as file,
        tempfile.TemporaryFile(buffering=_BUFFER, dir=path.parent) as directory,
        tempfile.TemporaryFile(buffering=_BUFFER, dir=path.parent) as rows,
    ):
        archive, comma = Archive(file, directory), b""
        for sample in samples:
            archive.add(member(sample), encode(sample))
            rows.write(comma + to_json(summary(sample)))
            comma = b","
        rows.seek(0)
        archive.add_long(SUMMARIES, itertools.chain([b"["], iter(lambda: rows.read(_BUFFER), b""), [b"]"]))
        log = header()
        start = log.model_dump_json(include={"version", "eval", "plan"}, exclude_none=True)
        archive.add("_journal/start.json", start.encode())
        archive.add("header.json", log.model_dump_json(exclude_none=True).encode())
        archive.finish()


def write_json(out: BinaryIO, samples: Iterable[Json], header: Callable[[], EvalLog]) -> None:
    """The log in Inspect's JSON format, whose readers expect the header first."""
    with tempfile.TemporaryFile() as body:
        for sample in samples:
            body.write(b"," * bool(body.tell()) + b"\n    " + encode(sample, indent=2).replace(b"\n", b"\n    "))
        top = header().model_dump_json(indent=2, exclude_none=True, ensure_ascii=True).removesuffix("\n}")
        out.write(top.encode() + b',\n  "samples": [')
        body.seek(0)
        shutil.copyfileobj(body, out)
        out.write(b"\n  ]\n}\n")
