"""The bridge from a stored chain to an Inspect log."""

import os
from collections.abc import Iterable, Iterator, Set
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, EvalSample, write_eval_log

from harness import settings
from harness.claude.transcript import unrecorded
from harness.errors import ConfigError, StoreError
from harness.evals.convert.conversion import LOG_SCHEMA, Conversion
from harness.evals.convert.files import log_location, replacing
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_head
from harness.evidence.traces import Entry, entries, find_trace, length
from harness.evidence.verify import ChainCheck, Progress, check_of, quietly
from harness.values import Json

__all__ = ["envelope_chain_from_directory", "envelope_chain_to_inspect_log", "write_log"]


class UnsupportedSchema(ConfigError, ValueError):
    """A version of Inspect's log format that can't be written."""


class _Stored(dict[str, Any]):
    """An envelope from a store. It brings its chain's signed head along, in whatever list it is put."""

    def __init__(self, envelope: Json, head: Json | None) -> None:
        super().__init__(envelope)
        self.head = head


def envelope_chain_from_directory(audit_root: str | os.PathLike[str], trace_id: str) -> list[Json]:
    """The envelopes of a stored trace, in order and unchecked. A file that isn't JSON is an error."""
    folder = find_trace(settings.audit_root(audit_root), trace_id)
    head, envelopes = read_head(folder), list[Json]()
    for entry in entries(folder, index_required=False):
        if entry.envelope is None:
            raise StoreError(f"Trace {folder.name}: {entry.problem}. `harness convert` can show what is left of it.")
        envelopes.append(_Stored(entry.envelope, head))
    return envelopes


def envelope_chain_to_inspect_log(
    envelopes: Iterable[Json],
    *,
    task_name: str,
    run_id: str,
    schema_version: str | None = None,
    model: str | None = None,
    extra_metadata: Json | None = None,
) -> EvalLog:
    """A log with one sample for each envelope. If the chain is broken, its status is `error` and says why."""
    check_schema_version(schema_version)
    chain = list(envelopes)
    heads = [envelope.head for envelope in chain if isinstance(envelope, _Stored)]
    conversion = Conversion(run_id, ChainCheck(trusted_keys()), "turns", heads[-1] if heads else None, bool(heads))
    samples = [EvalSample.model_validate(sample) for sample in conversion.samples(map(Entry, chain))]
    log = conversion.header(task_name, model, extra_metadata)
    log.samples = samples
    return log


def write_log(
    log: EvalLog | Json,
    *,
    logs_dir: str | os.PathLike[str] = "./logs",
    task_name: str | None = None,
    run_id: str | None = None,
) -> Path:
    """Write `log` to `logs_dir/task_name/run_id.eval`, whole or not at all. The names default to the log's own."""
    check_schema_version(None)
    if "://" in os.fspath(logs_dir):
        raise ConfigError("write_log takes a local folder. For a URL, use inspect_ai.log.write_eval_log.")
    log = EvalLog.model_validate(log)
    location = log_location(logs_dir, task_name or log.eval.task, run_id or log.eval.run_id)
    with replacing(location) as draft:
        write_eval_log(log, draft, format="eval")
    return Path(location)


def check_schema_version(given: str | None) -> None:
    wanted = given or os.environ.get("PHIONYX_INSPECT_LOG_SCHEMA_VERSION") or LOG_SCHEMA
    if wanted != LOG_SCHEMA:
        raise UnsupportedSchema(f"Inspect log schema {wanted!r} isn't supported. Supported: {LOG_SCHEMA}.")


def convert_trace(
    folder: Path, trusted: Set[str], layout: str, progress: Progress = quietly
) -> tuple[Conversion, Iterator[Json]]:
    """The samples of the trace in `folder`, made as they are asked for."""
    conversion = Conversion(folder.name, check_of(folder, trusted, unrecorded), layout, read_head(folder))
    return conversion, conversion.samples(progress(entries(folder, index_required=False), length(folder)))
