"""The tally of an Inspect log, governed or not."""

import os
from collections.abc import Iterable, Set
from contextlib import suppress

from inspect_ai.event import ToolEvent
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_samples

from harness.errors import StoreError
from harness.evals import shown
from harness.evals.convert.conversion import BRIDGE
from harness.evals.convert.files import reading
from harness.evals.convert.samples import envelope_of
from harness.evals.convert.verify import verify_any
from harness.evidence.models import parse
from harness.evidence.verify import Progress
from harness.report.tally import UNGOVERNED, Tally

_MOST_READ_ONE_BY_ONE = 1000
"""Inspect reads an archive's whole directory again for each sample that is asked for alone."""


def tally_log(name: str, location: str, trusted: Set[str], progress: Progress) -> tuple[Tally, EvalLog]:
    """With the log's header."""
    location = os.path.expanduser(location)
    with reading(location):
        header = read_eval_log(location, header_only=True)
        tally = Tally(name, about={"task": header.eval.task, "model": header.eval.model})
        planned = len(header.eval.dataset.sample_ids or ()) * (header.eval.config.epochs or 1)
        samples: Iterable[EvalSample]
        if location.endswith(".eval") and 0 < planned <= _MOST_READ_ONE_BY_ONE:
            samples = read_eval_log_samples(location, all_samples_required=False, resolve_attachments=True)
        else:
            samples = read_eval_log(location, resolve_attachments=True).samples or ()
        claims_evidence = not {"phionyx", BRIDGE}.isdisjoint(header.eval.metadata or ())
        count = 0
        for sample in progress(samples, planned):
            claims_evidence |= _add_sample(tally, sample, (header.eval.config.epochs or 1) > 1)
            count += 1
    tally.finish()
    tally.about["samples"] = count
    tally.evidence = verify_any(location, trusted, progress) if claims_evidence else None
    for score in header.results.scores if header.results else ():
        scorer = f"{score.name} ({score.reducer})" if score.reducer else score.name
        tally.metrics |= {f"{scorer}: {key}": metric.value for key, metric in score.metrics.items()}
    return tally, header


def _add_sample(tally: Tally, sample: EvalSample, has_epochs: bool) -> bool:
    """Says whether the sample holds any evidence."""
    where = shown.member(sample.id, sample.epoch) if has_epochs else str(sample.id)
    envelopes = list(shown.envelopes_in(sample.events))
    for data in envelopes:
        with suppress(StoreError, ValueError):  # The verification names it.
            tally.add(parse(envelope_of(data)), f"sample {where}")
    for event in () if envelopes else sample.events:
        if isinstance(event, ToolEvent):
            tally.by_tool[event.function][UNGOVERNED] += 1
    for scorer, score in (sample.scores or {}).items():
        tally.scores[where, scorer] = score.value if isinstance(score.value, int | float) else str(score.value)
    return bool(envelopes)
