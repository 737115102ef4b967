"""Verifying any log: the choice of checks, and the checks for a converted one.

A log's label is not signed, so no label may buy a weaker check. A converted log must show exactly what its envelopes
convert to, and hold a whole chain with its signed head. A joined log is refused envelopes that Inspect's side wrote. A
governed log needs what only that side signs.
"""

import hashlib
import heapq
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import cast

from inspect_ai.event import Event, SpanBeginEvent
from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary, read_eval_log, read_eval_log_sample_summaries
from pydantic_core import from_json, to_json

from harness.errors import HarnessError, StoreError
from harness.evals import shown
from harness.evals.convert import files, samples
from harness.evals.convert.conversion import BRIDGE, LAYOUTS, Conversion
from harness.evals.convert.join import JOINED, verify_joined
from harness.evals.logs import fetched, read_samples
from harness.evals.verify import verify_log
from harness.evidence.keys import trusted_keys
from harness.evidence.store import MALFORMED
from harness.evidence.traces import Entry
from harness.evidence.verify import ChainCheck, Fault, Progress, Report, quietly
from harness.values import Json, canonical

_MADE_UP_BY_INSPECT = {"uuid", "span_id", "working_start"}
_GIVEN = {"input", "choices", "target", "files", "setup", "description", "error", "error_retries", "limit"}
_CONVERTED = (
    "This log was converted from a chain: coverage means that its samples show what the envelopes say. "
    "Its header and scores aren't signed."
)
_SCORING = ("span_begin", "span_end", "score", "score_edit", "logger", "state", "store")


def verify(log: str | os.PathLike[str], keys: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = ()) -> Report:
    """Check a log as `harness verify` does. The report's `verified` is the answer, and `fault` says why not.

    `keys` are the public keys to trust, each as hex, a file or a folder. With none, this machine's are trusted.
    """
    given = [keys] if isinstance(keys, str | os.PathLike) else keys
    return verify_any(os.fspath(log), trusted_keys([os.fspath(key) for key in given]))


def verify_any(location: str, trusted: Set[str], progress: Progress = quietly) -> Report:
    with fetched(location) as path:
        return verify_file(path, trusted, progress)


def verify_file(location: str, trusted: Set[str], progress: Progress) -> Report:
    try:
        with files.reading(location):
            header = read_eval_log(location, header_only=True)
        made = (header.eval.metadata or {}).get(BRIDGE)
    except HarnessError:
        made = None
    if made is None:
        return verify_log(location, trusted, progress)
    report = Report()
    with report.checking():
        try:
            with files.reading(location):
                report = _verify(location, header, made, trusted, progress)
        except StoreError as error:
            raise Fault("hashes", str(error)) from error
    return report


def _verify(location: str, header: EvalLog, made: Json, trusted: Set[str], progress: Progress) -> Report:
    if made["format"] != samples.FORMAT or made["layout"] not in (*LAYOUTS, JOINED):
        raise Fault("coverage", "the log's layout is unknown to this release of harness")
    if made["layout"] == JOINED:
        report = verify_joined(list(read_samples(location)), made, trusted)
        broken = next(filter(None, made["broken"].values()), None)
    else:
        trace, head = header.eval.run_id, made["heads"].get(header.eval.run_id)
        conversion = Conversion(trace, ChainCheck(trusted), made["layout"], head)
        if made["layout"] == "turns" and _is_as_written(location, conversion, progress):
            report, difference = conversion.check.report, None
        else:
            conversion = Conversion(trace, ChainCheck(trusted), made["layout"], head)
            report, difference = conversion.check.report, _difference(location, header, conversion, progress)
        if report.aspects["hashes"] == "passed":
            with report.checking("coverage"):
                if difference:
                    raise Fault("coverage", difference)
                if header.eval.dataset.sample_ids != list(conversion.ids):
                    raise Fault("coverage", "its header lists other samples than it holds")
            report.notes.append(_CONVERTED)
        broken = header.status != "success" and (header.error.message if header.error else header.status)
    if broken and report.verified:  # Such as a fault of the store's index, which a log doesn't carry.
        report.fail("hashes", f"at conversion, this was found: {broken}")
    return report


def _is_as_written(location: str, conversion: Conversion, progress: Progress) -> bool:
    """The quick way, in little memory: converting each envelope again gives the archive's very bytes."""
    if not location.endswith(".eval"):
        return False
    with zipfile.ZipFile(location) as archive:
        members = [each for each in archive.infolist() if each.filename.startswith("samples/")]
        if not members or len({each.filename for each in members}) < len(members):
            return False
        name, data, rows = "", b"", hashlib.sha256()

        def stored() -> Iterator[Entry]:
            nonlocal name, data
            for each in progress(members, len(members)):
                name, data = each.filename, archive.read(each)
                yield Entry(samples.envelope_of(from_json(data)["events"][-1]["data"]))

        try:
            for number, sample in enumerate(conversion.samples(stored())):
                if (files.member(sample), to_json(sample)) != (name, data):
                    return False
                rows.update((b"," if number else b"[") + to_json(samples.summary(sample)))
            rows.update(b"]")
            with archive.open(files.SUMMARIES) as summaries:
                return hashlib.file_digest(cast(zipfile.ZipExtFile, summaries), "sha256").digest() == rows.digest()
        except MALFORMED:
            return False


def _difference(location: str, header: EvalLog, conversion: Conversion, progress: Progress) -> str | None:
    """The first thing that the log shows and its envelopes don't say, when it is read as Inspect reads it."""
    order = {id: at for at, id in enumerate(header.eval.dataset.sample_ids or ())}
    logged = sorted(read_samples(location), key=lambda sample: order.get(sample.id, len(order)))
    held = [[samples.envelope_of(data) for data in shown.envelopes_in(sample.events)] for sample in logged]
    if any(len(envelopes) > 1 for envelopes in held):
        chain = list(heapq.merge(*held, key=lambda envelope: envelope["subject"]["turn_index"]))
    else:
        chain = [envelope for envelopes in held for envelope in envelopes]
    by_id = {(sample.id, sample.epoch): sample for sample in logged}
    listed = read_eval_log_sample_summaries(location) if location.endswith(".eval") else map(EvalSample.summary, logged)
    rows = {(row.id, row.epoch): row for row in listed}
    first = None if len(by_id) == len(logged) else "it holds a sample twice"
    for data in conversion.samples(map(Entry, progress(chain, len(chain)))):
        key = (data["id"], 1)
        first = first or _compare(data, by_id.pop(key, None), rows.pop(key, None))
    extra = next(iter(by_id or rows), None)
    return first or (f"sample {extra[0]} (epoch {extra[1]}) has no envelope" if extra else None)


def _compare(data: Json, sample: EvalSample | None, row: EvalSampleSummary | None) -> str | None:
    if sample is None or row is None:
        return f"sample {data['id']} is missing from the log"
    expected = EvalSample.model_validate(data)
    wanted, found = _shown(expected, expected), _shown(sample, expected)
    for part in wanted:
        if canonical(wanted[part]) != canonical(found[part]):
            return f"sample {sample.id}: its {part} isn't what was signed"
    if not _is_scoring(sample.events[len(expected.events) :]):
        return f"sample {sample.id}: it has an event that wasn't signed"
    thin = expected.summary()
    kept = {key: value for key, value in thin.metadata.items() if key != "phionyx" or key in row.metadata}
    same = row.model_dump(include=_GIVEN) == thin.model_dump(include=_GIVEN)
    if not same or {key: row.metadata.get(key) for key in kept} != kept:
        return f"sample {sample.id}: its row in the log's list of samples isn't what was signed"
    return None


def _shown(sample: EvalSample, expected: EvalSample) -> Json:
    """What a reader would take from `sample` as evidence. Scores, and metadata under other keys, may be added."""
    choices = {"choices": {"__all__": {"message": {"id"}}}}
    events = sample.events[: len(expected.events)]
    return {
        "input": sample.model_dump(mode="json", include=_GIVEN),
        "conversation": [message.model_dump(mode="json", exclude={"id"}) for message in sample.messages],
        "output": sample.output.model_dump(mode="json", exclude=choices),
        "metadata": [sample.metadata.get(key) for key in expected.metadata],
        "transcript": [event.model_dump(mode="json", exclude=_MADE_UP_BY_INSPECT) for event in events],
    }


def _is_scoring(events: Sequence[Event]) -> bool:
    scorers = {event.id for event in events if isinstance(event, SpanBeginEvent) and event.type == "scorer"}
    return all(event.event in _SCORING or (event.event != "tool" and event.span_id in scorers) for event in events)
