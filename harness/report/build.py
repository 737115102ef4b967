"""The sections of a report on one run, or on several side by side."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path

from harness.claude.transcript import unrecorded
from harness.errors import StoreError
from harness.evidence.models import parse
from harness.evidence.store import read_head
from harness.evidence.traces import entries, find_trace, length
from harness.evidence.verify import Progress, Report, check_of, quietly
from harness.report.sections import ALARM, Bars, Cell, Section
from harness.report.tally import MOST_REFUSALS, OUTCOMES, UNGOVERNED, WOULD_STOP, Tally

_MOST_CHANGES = 200


def build(
    logs: Sequence[str], traces: Sequence[str], root: Path, trusted: Set[str], progress: Progress = quietly
) -> list[Section]:
    """Runs are called A, B, C and so on, since the names of logs are too long for a column."""
    names = [chr(ord("A") + n % 26) + str(n // 26 or "") for n in range(len(logs) + len(traces))]
    tallies, more = [], []
    if logs:  # Only logs need Inspect, which takes a second to import.
        from harness.report import fortress
        from harness.report.logs import tally_log

        read = [tally_log(name, log, trusted, progress) for name, log in zip(names, logs, strict=False)]
        tallies = [tally for tally, _ in read]
        more = fortress.sections({tally.name: header for tally, header in read})
    folders = [find_trace(root, trace) for trace in traces]
    tallies += [
        _tally_trace(name, each, trusted, progress) for name, each in zip(names[len(logs) :], folders, strict=True)
    ]
    sections = [
        _runs(tallies, [*logs, *(folder.name for folder in folders)]),
        _decisions(tallies),
        _metrics(tallies),
        *more,
        _breakdown("rule", tallies, lambda tally: tally.by_rule),
        _breakdown("tool", tallies, lambda tally: tally.by_tool),
        _claims(tallies),
        _changes(tallies),
        _refusals(tallies),
    ]
    return [section for section in sections if section.rows]


def _tally_trace(name: str, folder: Path, trusted: Set[str], progress: Progress) -> Tally:
    tally, check = Tally(name), check_of(folder, trusted, unrecorded)
    for entry in progress(entries(folder), length(folder)):
        check.add(entry)
        with suppress(StoreError):  # The check names it.
            envelope = parse(entry.envelope)
            tally.add(envelope, f"envelope {envelope.subject.turn_index}")
    tally.finish()
    tally.evidence = check.finish(read_head(folder))
    return tally


def _runs(tallies: Sequence[Tally], sources: Sequence[str]) -> Section:
    about = list(dict.fromkeys(key for tally in tallies for key in tally.about))
    rows: list[list[Cell]] = []
    for tally, source in zip(tallies, sources, strict=True):
        policies = ", ".join(policy.removeprefix("sha256:")[:8] for policy in tally.policies)
        policy = policies or (
            "none" if tally.evidence is None else None
        )  # Another runtime's chain doesn't name its policy.
        rows.append([tally.name, source, *map(tally.about.get, about), policy, _state(tally.evidence)])
    faults = [f"{t.name}: {t.evidence.fault}." for t in tallies if t.evidence is not None and t.evidence.fault]
    return Section("Runs", ("run", "source", *about, "policy", "evidence"), rows, note=" ".join(faults))


def _state(evidence: Report | None) -> str:
    if evidence is None:
        return "none"
    if not evidence.verified:
        return ALARM
    return "verified" if evidence.aspects["seals"] == "passed" else "verified, no seal"


def _outcomes(counts: Sequence[Counter[str]]) -> list[str]:
    return [*OUTCOMES.values(), *(rare for rare in (WOULD_STOP, UNGOVERNED) if any(each[rare] for each in counts))]


def _decisions(tallies: Sequence[Tally]) -> Section:
    totals = [sum(tally.by_tool.values(), Counter[str]()) for tally in tallies]
    outcomes = _outcomes(totals)
    rows: list[list[Cell]] = [
        [tally.name, total.total(), *(total[outcome] for outcome in outcomes)]
        for tally, total in zip(tallies, totals, strict=True)
    ]
    return Section("Tool calls", ("run", "calls", *outcomes), rows, Bars(outcomes))


def _breakdown(by: str, tallies: Sequence[Tally], counts: Callable[[Tally], Mapping[str, Counter[str]]]) -> Section:
    """What was stopped most comes first."""
    totals: dict[str, Counter[str]] = {}
    for tally in tallies:
        for key, count in counts(tally).items():
            totals[key] = totals.get(key, Counter()) + count
    outcomes = _outcomes(list(totals.values()))

    def rank(key: str) -> tuple[int, int, str]:
        total = totals[key]
        return total["released"] + total[UNGOVERNED] - total.total(), -total.total(), key

    several = len(tallies) > 1
    rows: list[list[Cell]] = [
        [key, *[tally.name] * several, *(counts(tally)[key][outcome] for outcome in outcomes)]
        for key in sorted(totals, key=rank)
        for tally in tallies
        if key in counts(tally)
    ]
    note = "A decision counts under each rule that had a part in it." if by == "rule" else ""
    return Section(f"Decisions by {by}", (by, *["run"] * several, *outcomes), rows, Bars(outcomes), note)


def _metrics(tallies: Sequence[Tally]) -> Section:
    tallies = [tally for tally in tallies if tally.metrics]
    names = [tally.name for tally in tallies]
    metrics = dict.fromkeys(metric for tally in tallies for metric in tally.metrics)
    rows: list[list[Cell]] = [[metric, *(tally.metrics.get(metric) for tally in tallies)] for metric in metrics]
    return Section("Scores", ("metric", *names), rows, Bars(names, stacked=False), "Scores aren't signed.")


def _claims(tallies: Sequence[Tally]) -> Section:
    verdicts = ("pass", "regenerate", "reject")
    rows: list[list[Cell]] = [[tally.name, *(tally.claims[v] for v in verdicts)] for tally in tallies if tally.claims]
    return Section("Claims checked", ("run", *verdicts), rows)


def _changes(tallies: Sequence[Tally]) -> Section:
    scored = [tally for tally in tallies if tally.scores]
    rows: list[list[Cell]] = [
        [*key, *(tally.scores.get(key) for tally in scored)]
        for key in dict.fromkeys(key for tally in scored for key in tally.scores)
        if len({value for tally in scored if (value := tally.scores.get(key)) is not None and value == value}) > 1
    ]
    note = f"The first {_MOST_CHANGES} of {len(rows)}." * (len(rows) > _MOST_CHANGES)
    columns = ("sample", "scorer", *(tally.name for tally in scored))
    return Section("Samples whose scores differ", columns, rows[:_MOST_CHANGES], note=note)


def _refusals(tallies: Sequence[Tally]) -> Section:
    rows = [[tally.name, *row] for tally in tallies for row in tally.refusals]
    cut = any(len(tally.refusals) == MOST_REFUSALS for tally in tallies)
    note = f"The first {MOST_REFUSALS} of each run." * cut
    return Section("Refusals", ("run", "where", "tool", "arguments", "outcome", "reason"), rows, note=note)
