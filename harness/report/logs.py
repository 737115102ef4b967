"""The tally of an Inspect log, governed or not."""

from collections.abc import Set
from contextlib import suppress

from inspect_ai.event import ToolEvent
from inspect_ai.log import EvalLog, EvalSample, read_eval_log

from harness.errors import StoreError
from harness.evals import shown
from harness.evals.convert.conversion import BRIDGE
from harness.evals.convert.files import reading
from harness.evals.convert.join import JOINED
from harness.evals.convert.samples import envelope_of
from harness.evals.convert.verify import verify_file
from harness.evals.logs import fetched, read_samples
from harness.evidence.models import parse
from harness.evidence.verify import Progress
from harness.report.tally import UNGOVERNED, Tally


def tally_log(name: str, location: str, trusted: Set[str], progress: Progress) -> tuple[Tally, EvalLog]:
    """With the log's header."""
    with fetched(location) as path, reading(location):
        header = read_eval_log(path, header_only=True)
        tally = Tally(name, about={"task": header.eval.task, "model": header.eval.model})
        planned = len(header.eval.dataset.sample_ids or ()) * (header.eval.config.epochs or 1)
        claims_evidence = not {"phionyx", BRIDGE}.isdisjoint(header.eval.metadata or ())
        joined = (header.eval.metadata or {}).get(BRIDGE, {}).get("layout") == JOINED
        count = 0
        for sample in progress(read_samples(path), planned):
            claims_evidence |= _add_sample(tally, sample, (header.eval.config.epochs or 1) > 1, joined)
            count += 1
        tally.evidence = verify_file(path, trusted, progress) if claims_evidence else None
    tally.finish()
    tally.about["samples"] = count
    for score in header.results.scores if header.results else ():
        scorer = f"{score.name} ({score.reducer})" if score.reducer else score.name
        tally.metrics |= {f"{scorer}: {key}": metric.value for key, metric in score.metrics.items()}
    return tally, header


def _add_sample(tally: Tally, sample: EvalSample, has_epochs: bool, joined: bool) -> bool:
    """Says whether the sample holds any evidence."""
    where = shown.member(sample.id, sample.epoch) if has_epochs else str(sample.id)
    envelopes = list(shown.envelopes_in(sample.events))
    served = set()
    for data in envelopes:
        with suppress(StoreError, ValueError):  # The verification names it.
            tally.add(envelope := parse(envelope_of(data)), f"sample {where}")
            served.add(envelope.own and envelope.own.function)
    for event in sample.events if joined or not envelopes else ():  # A gateway sees only its own tools' calls.
        if isinstance(event, ToolEvent) and event.function not in served:
            tally.by_tool[event.function][UNGOVERNED] += 1
    for scorer, score in (sample.scores or {}).items():
        tally.scores[where, scorer] = score.value if isinstance(score.value, int | float) else str(score.value)
    return bool(envelopes)
