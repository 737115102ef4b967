"""One pass over a chain that checks it and lays it out, holding only the ids of the samples that have gone by."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

from inspect_ai.log import EvalConfig, EvalDataset, EvalError, EvalLog, EvalResults, EvalSpec, EvalStats
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from harness import __version__
from harness.errors import StoreError
from harness.evals.convert import samples
from harness.evals.convert.conversation import Conversations
from harness.evals.convert.samples import FORMAT, Layout, Read, Turns
from harness.evidence.traces import Entry
from harness.evidence.verify import ChainCheck
from harness.values import Json, digest, portable

BRIDGE = "harness_bridge"
"""The key in a log's metadata that says how it was made, and carries each chain's signed head."""
LOG_SCHEMA = "v0.3.x"
LAYOUTS: dict[str, Callable[[str], Layout]] = {"turns": Turns, "conversation": Conversations}
_COLUMNS = [TaskSamplesColumn(id=id, visible=False) for id in ("target", "answer", "tokens", "duration")]
_VIEWER = ViewerConfig(  # Tools wrote much of a chain's text, so none of it is rendered as links or images.
    trust_content=False, task_samples_view=TaskSamplesView(name="Evidence", columns=_COLUMNS, multiline=False)
)


class Conversion:
    def __init__(self, trace_id: str, check: ChainCheck, layout: str, head: Json | None, stored: bool = True) -> None:
        """Envelopes that don't come from a store have no head, and aren't broken for that."""
        self.check = check
        self.ids: dict[int | str, None] = {}
        self.count = 0
        self._trace_id, self._form, self._head, self._stored = trace_id, layout, head, stored
        self._layout = LAYOUTS[layout](trace_id)
        self._first: Read | None = None
        self._last: Read | None = None

    def samples(self, entries: Iterable[Entry]) -> Iterator[Json]:
        for position, entry in enumerate(entries, 1):
            self.count += entry.envelope is not None
            for sample in self._lay_out(position, entry):
                if sample["id"] in self.ids:  # Only a broken chain repeats a turn.
                    sample["id"] = f"{sample['id']}-again-{position}"
                self.ids[sample["id"]] = None
                yield sample
        for sample in self._layout.finish():
            self.ids[sample["id"]] = None
            yield sample
        self.check.finish(self._head, head_required=self._stored)

    def _lay_out(self, position: int, entry: Entry) -> list[Json]:
        was_whole = not self.check.stopped
        try:
            read = None if entry.envelope is None else samples.read(entry.envelope)
        except (StoreError, RecursionError) as error:
            read, entry = None, entry._replace(problem=entry.problem or f"envelope {position} is {error}")
        self.check.add(entry)
        if read is None:
            return [samples.unreadable(position, entry.problem or f"envelope {position} is empty")]
        self._first, self._last = self._first or read, read
        made = list(self._layout.add(read))
        if made and was_whole and self.check.stopped:
            made[-1]["error"] = samples.error(str(self.check.stopped))
        return made

    def header(self, task: str, model: str | None = None, metadata: Json | None = None) -> EvalLog:
        """The log without its samples, once they have run out."""
        report, damage, first, last = self.check.report, self.check.damage, self._first, self._last
        now = datetime.now(UTC).isoformat()
        id = digest([task, self._trace_id, self._form, last and last.envelope.integrity.current])[7:29]
        made = {"format": FORMAT, "layout": self._form, "heads": {self._trace_id: self._head}}
        found = {"aspects": report.aspects, "fault": report.fault, "notes": report.notes}
        return EvalLog(
            status="error" if damage else "success",
            error=EvalError(**samples.error(f"The chain is broken: {damage}")) if damage else None,
            eval=EvalSpec(
                eval_id=id,
                task_id=id,
                run_id=self._trace_id,
                task=task,
                created=first.time if first else now,
                # Inspect can score a log only if its model has a provider. This is the one that calls nothing.
                model=model or f"none/{first.envelope.subject.producer if first else 'none'}",
                dataset=EvalDataset(name=self._trace_id, samples=len(self.ids), sample_ids=list(self.ids)),
                config=EvalConfig(epochs=1),
                viewer=_VIEWER.model_copy(deep=True),
                packages={"harness": __version__},
                metadata={
                    **(metadata or {}),
                    "envelope_count": self.count,
                    "phionyx_inspect_log_schema": LOG_SCHEMA,
                    "checked_at_conversion": portable(found),
                    BRIDGE: made,
                },
            ),
            results=EvalResults(total_samples=len(self.ids), completed_samples=len(self.ids)),
            stats=EvalStats(started_at=first.time if first else now, completed_at=last.time if last else now),
        )
