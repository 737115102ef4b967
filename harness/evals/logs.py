"""Reading an Inspect log from wherever it is, in little memory and in time that grows with its size."""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

import fsspec
from inspect_ai.log import EvalSample, read_eval_log, read_eval_log_samples_by_id

from harness.errors import ConfigError

_P = ParamSpec("_P")
_T = TypeVar("_T")
_MEMBER = re.compile(r"samples/(.*)_epoch_(0|[1-9][0-9]*)\.json", re.DOTALL)
_BATCH_BYTES, _MOST_BATCHES = 8 * 2**20, 100
"""Inspect reads an archive's whole directory for each request, so samples are asked for together."""


@contextmanager
def fetched(location: str) -> Iterator[str]:
    """A local path for a log. One behind a URL is downloaded once, so that every check sees the same bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if location.startswith("file://"):
                path = url2pathname(urlsplit(location).path)
            elif "://" in location:
                system, remote = fsspec.core.url_to_fs(location)
                system.get_file(remote, path := os.path.join(scratch, "log" + os.path.splitext(remote)[1]))
            else:
                path = os.path.expanduser(location)
            open(path, "rb").close()
        except FileNotFoundError:
            raise ConfigError(f"There is no log at {location}.") from None
        except Exception as error:  # Each kind of storage has its own errors. None says anything about the log.
            cause = getattr(error, "strerror", None) or str(error).rstrip(".") or type(error).__name__
            raise ConfigError(f"Can't read the log {location}: {cause}.") from error
        yield path


def aside(read: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Call one of Inspect's readers off the main thread, where Python 3.11's `asyncio.run` would `repr` the result."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(read, *args, **kwargs).result()


def read_samples(path: str) -> Iterator[EvalSample]:
    """Every sample in a local log, whether or not its header lists it, with attachments resolved."""
    if path.endswith(".json"):
        yield from aside(read_eval_log, path, resolve_attachments=True).samples or ()
        return
    for batch in _batches(path):
        samples = aside(read_eval_log_samples_by_id, path, batch, concurrency=1, resolve_attachments=True)
        for (id, epoch), sample in zip(batch, samples, strict=True):
            if (str(sample.id), sample.epoch) != (id, epoch):
                raise ValueError(f"samples/{id}_epoch_{epoch}.json holds sample {sample.id} (epoch {sample.epoch})")
            yield sample


def _batches(path: str) -> Iterator[list[tuple[str, int]]]:
    with zipfile.ZipFile(path) as archive:
        sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
    # They are stored as they finish. This puts numbered samples back in order.
    names = sorted((name for name in sizes if name.startswith("samples/")), key=lambda name: (len(name), name))
    batch: list[tuple[str, int]] = []
    size, full = 0, max(_BATCH_BYTES, sum(sizes.values()) // _MOST_BATCHES)
    for name in names:
        if not (match := _MEMBER.fullmatch(name)):  # Some of Inspect's readers would show it, and others not.
            raise ValueError(f"{name} isn't named like a sample")
        batch.append((match[1], int(match[2])))
        if (size := size + sizes[name]) >= full or name == names[-1]:
            yield batch
            batch, size = [], 0
