"""Joining a gateway's chain to the log of the eval that called it, and checking that the two agree.

The gateway ran outside Inspect, so it knew neither samples nor call ids. A call is recognised by its tool, its
arguments and its result; where several fit, by its time.
"""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path

from inspect_ai.event import Event, InfoEvent, ToolEvent
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool

from harness.errors import ConfigError, StoreError
from harness.evals import shown
from harness.evals.convert import files
from harness.evals.convert.conversion import BRIDGE
from harness.evals.convert.samples import FORMAT, in_reading_order
from harness.evidence.envelope import VERDICTS
from harness.evidence.models import Envelope, parse
from harness.evidence.store import read_head
from harness.evidence.traces import Entry, entries, length
from harness.evidence.verify import ChainCheck, Fault, Progress, Report
from harness.values import Json, digest, portable, sha256

JOINED = "joined"
CallId = tuple[str, str | None]
"""A run, and a call in it."""
_NEVER_SENT = ("parsing", "approval")
"""The errors of calls that Inspect itself stopped."""


def join_file(
    source: str, folder: Path, trusted: Set[str], target: str, progress: Progress
) -> tuple[ChainCheck, str | None]:
    """Join the trace in `folder` to the log at `source`, and write that to `target`.

    Gives the chain's check, and the first reason why the joined log won't verify.
    """
    with files.reading(source):
        log = read_eval_log(os.path.expanduser(source), resolve_attachments="full")
    check = _join(log, folder, trusted, progress)
    with files.replacing(target) as draft:
        write_eval_log(log, draft, format="json" if target.endswith(".json") else "eval")
    return check, check.report.fault or verify_joined(log.samples or (), log.metadata[BRIDGE], trusted).fault


def _join(log: EvalLog, folder: Path, trusted: Set[str], progress: Progress) -> ChainCheck:
    """Put each envelope of the trace in `folder` into `log`, beside the call that it is about."""
    made = (log.eval.metadata or {}).get(BRIDGE, {"format": FORMAT, "layout": JOINED, "heads": {}, "broken": {}})
    if made["layout"] != JOINED or "phionyx" in (log.eval.metadata or {}):
        raise ConfigError("That log already holds its own evidence. --into is for the log of a task without govern().")
    if log.status == "started" or not log.samples:
        raise ConfigError("That log's eval hasn't finished, or has no samples.")
    check, chain = ChainCheck(trusted, folder.name), []
    for entry in progress(entries(folder), length(folder)):
        check.add(entry)
        if entry.envelope is not None:
            chain.append((in_reading_order(entry.envelope), _from_gateway(entry.envelope)))
    check.finish(head := read_head(folder))
    for sample in log.samples:  # Joining again replaces what the last time added.
        sample.events = [event for event in sample.events if _trace_of(event) != folder.name]
    places = _place([envelope for _, envelope in chain], log.samples)
    added: defaultdict[int, list[tuple[int, Event]]] = defaultdict(list)
    for (data, envelope), (home, place) in zip(chain, places, strict=True):
        added[home].append((place, InfoEvent(source=shown.SOURCE, data=data, timestamp=envelope.subject.timestamp_utc)))
    for home, placed in added.items():
        _insert(log.samples[home], placed)
    made["heads"][folder.name] = head
    made["broken"][folder.name] = portable(check.damage)
    log.eval.metadata = {**(log.eval.metadata or {}), BRIDGE: made}
    log.recompute_tags_and_metadata()
    return check


def _from_gateway(data: Json) -> Envelope:
    try:
        envelope = parse(data)
    except StoreError as error:
        raise StoreError(f"That chain holds something that is {error}. Convert it without --into.") from None
    if not envelope.own or envelope.subject.producer != "gateway":
        raise ConfigError("--into takes a chain that `harness serve` wrote. Convert this one without it.")
    return envelope


def _trace_of(event: Event) -> str | None:
    return next((own.trace for data in shown.envelopes_in([event]) if (own := parse(data).own)), None)


def _key(call: Envelope) -> tuple[str | None, str]:
    hashes = (call.mcp_tool_audit or {}).get("tool_call_io_hash") or {}
    return call.own.function if call.own else None, str(hashes.get("input_hash"))


def _calls(envelopes: Iterable[Envelope]) -> dict[CallId, Envelope]:
    """The last word on each call to a tool."""
    return {(own.run, own.call): each for each in envelopes if (own := each.own) and own.function}


def _same_result(call: Envelope, event: ToolEvent) -> bool:
    assert call.own
    if call.released and call.own.outcome == "ok":
        texts = [] if event.error else [shown.text_of(event.result)]
    elif event.result:
        return False
    elif (call.released and call.own.outcome != "error") or (event.failed and not event.error):
        return True  # Cancelled or lost, or it ended the sample: the model was shown nothing of the server's.
    else:  # Inspect puts a blank line between the parts of an error.
        texts = [event.error.message, event.error.message.replace("\n\n", "\n")] if event.error else []
    if call.own.text_hash:
        return any(sha256(text.encode(errors="backslashreplace")) == call.own.text_hash for text in texts)
    return ((call.output.text if call.released else call.reasoning.decision_reason) or "") in map(portable, texts)


def _pair(calls: Sequence[Envelope], events: Sequence[ToolEvent]) -> list[int | None]:
    """For each call, the place of its event: of those that fit and had begun, the first to end."""
    free: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
    for at, event in sorted(enumerate(events), key=lambda each: each[1].completed or each[1].timestamp):
        free[event.function, digest(event.arguments)].append(at)
    found: dict[int, int] = {}
    for exact in (True, False):  # Those whose results agree are paired first.
        for number, call in enumerate(calls):
            places = free[_key(call)] if number not in found else []
            fitting = (at for at in places if not exact or _same_result(call, events[at]))
            if (first := next(fitting, None)) is not None:
                begun = (
                    at for at in itertools.chain([first], fitting) if events[at].timestamp <= call.subject.timestamp_utc
                )
                found[number] = next(begun, first)
                places.remove(found[number])
    return [found.get(number) for number in range(len(calls))]


def _match(calls: Mapping[CallId, Envelope], samples: Sequence[EvalSample]) -> dict[CallId, tuple[int, int]]:
    """The sample and the place of each call's event. A run is kept to one sample where one holds all of it."""
    free = [{at: e for at, e in enumerate(sample.events) if isinstance(e, ToolEvent)} for sample in samples]
    alike: defaultdict[tuple[str | None, str], list[tuple[int, ToolEvent]]] = defaultdict(list)
    runs, matched = defaultdict(list), {}
    for home, events in enumerate(free):
        for event in events.values():
            alike[event.function, digest(event.arguments)].append((home, event))
    for id in calls:
        runs[id[0]].append(id)
    for ids in runs.values():
        run, time = [calls[id] for id in ids], calls[ids[0]].subject.timestamp_utc
        for home in (n for n, e in alike[_key(run[0])] if e.timestamp <= time <= (e.completed or time)):
            places = list(free[home])
            found = [places[at] for at in _pair(run, list(free[home].values())) if at is not None]
            if len(found) == len(run) and all(map(_same_result, run, map(free[home].__getitem__, found))):
                for id, at in zip(ids, found, strict=True):
                    matched[id] = (home, at)
                    del free[home][at]
                break
    rest = [id for id in calls if id not in matched]
    spots = [(home, at) for home, events in enumerate(free) for at in events]
    paired = _pair([calls[id] for id in rest], [free[home][at] for home, at in spots])
    return matched | {id: spots[at] for id, at in zip(rest, paired, strict=True) if at is not None}


def _place(chain: Sequence[Envelope], samples: Sequence[EvalSample]) -> list[tuple[int, int]]:
    """For each envelope, its sample and the place of the event that it goes after."""
    calls = _calls(chain)
    matched = _match(calls, samples)
    if calls and not matched:
        raise ConfigError(f"None of the chain's {len(calls)} calls is in that log. Is it the log of the same run?")
    # What isn't a call stays with the call before it in its run, or else goes before the run's first.
    latest = {run: (home, at - 1) for (run, _), (home, at) in reversed(matched.items())}
    places = []
    for envelope in chain:
        assert envelope.own
        run = envelope.own.run
        latest[run] = matched.get((run, envelope.own.call)) or latest.get(run) or (0, len(samples[0].events) - 1)
        places.append(latest[run])
    return places


def _insert(sample: EvalSample, placed: Sequence[tuple[int, Event]]) -> None:
    for at, event in placed:
        if sample.events:
            neighbour = sample.events[max(at, 0)]
            event.span_id, event.working_start = neighbour.span_id, neighbour.working_start
    sample.events = [event for _, event in sorted([*enumerate(sample.events), *placed], key=lambda each: each[0])]
    sample.metadata["phionyx"] = _tally([parse(data) for data in shown.envelopes_in(sample.events)])


def _tally(envelopes: Sequence[Envelope]) -> Json | None:
    in_order = sorted(envelopes, key=lambda each: (each.subject.timestamp_utc, each.subject.turn_index))
    if not in_order or not (last := in_order[-1]).own:
        return None
    counts = Counter(call.reasoning.runtime_decision for call in _calls(in_order).values())
    return {"trace_id": last.own.trace, **{key: counts[key] for key in VERDICTS}, "last_hash": last.integrity.current}


def verify_joined(samples: Sequence[EvalSample], made: Json, trusted: Set[str]) -> Report:
    held = [[(data, parse(data)) for data in shown.envelopes_in(sample.events)] for sample in samples]
    chains: dict[str, list[tuple[Json, Envelope]]] = {trace: [] for trace in made["heads"]}
    for data, envelope in (each for envelopes in held for each in envelopes):
        # The producer is signed, so a governed log can't be passed off as a joined one, of which less is checked.
        if not envelope.own or envelope.subject.producer != "gateway":
            raise Fault("coverage", "it is labelled as joined to a gateway's chain, but no gateway wrote its envelopes")
        chains.setdefault(envelope.own.trace, []).append((data, envelope))
    report, count, notes = Report(fault="it holds no chain"), 0, list[str]()
    for trace, chain in chains.items():
        check = ChainCheck(trusted, trace)
        for data, _ in sorted(chain, key=lambda each: each[1].subject.turn_index):
            check.add(Entry(data))
        report = check.finish(made["heads"].get(trace))
        count = report.envelopes = count + report.envelopes
        notes = report.notes = notes + report.notes
        if not report.verified:
            return report
    if len(chains) > 1:
        report.last_hash = report.trace = None
    calls = [
        list(_calls(sorted((envelope for _, envelope in envelopes), key=lambda e: e.subject.turn_index)).values())
        for envelopes in held
    ]
    served, outside = {_key(call)[0] for each in calls for call in each}, Counter[str]()
    with report.checking("coverage"):
        for sample, signed, envelopes in zip(samples, calls, held, strict=True):
            try:
                if envelopes and sample.metadata.get("phionyx") != _tally([envelope for _, envelope in envelopes]):
                    raise Fault("coverage", "its metadata doesn't count what was signed")
                outside.update(_check_sample(sample, signed, served))
            except Fault as fault:
                raise Fault("coverage", f"sample {sample.id} (epoch {sample.epoch}): {fault}") from None
    report.notes.append(
        "This log was joined to a gateway's chain: only calls and the text of their results are signed."
    )
    if outside:
        names = ", ".join(sorted(outside))
        report.notes.append(f"{outside.total()} calls didn't pass through the gateway, and aren't covered: {names}.")
    return report


def _check_sample(sample: EvalSample, calls: Sequence[Envelope], served: Set[str | None]) -> Iterator[str]:
    """Gives the name of each call that the gateway had no part in."""
    events = [event for event in sample.events if isinstance(event, ToolEvent)]
    places = _pair(calls, events)
    for call, at in zip(calls, places, strict=True):
        what = f"the call to {call.tool} in envelope {call.subject.turn_index}"
        if at is None:
            raise Fault("coverage", f"{what} was signed, but no tool event has its arguments")
        if not _same_result(call, events[at]):
            raise Fault("coverage", f"the result of {what} isn't the one that was signed")
    for at in set(range(len(events))) - set(places):
        event = events[at]
        if event.function in served and not (event.error and event.error.type in _NEVER_SENT and not event.result):
            raise Fault("coverage", f"call {event.id} ({event.function}) has no envelope")
        yield event.function
    asked = {(event.id, event.function, digest(event.arguments)) for event in events}
    answered = {(event.id, digest(shown.result(event.result, event.error))) for event in events}
    ids = {event.id for event in events if event.function in served}
    for message in sample.messages:
        if isinstance(message, ChatMessageAssistant):
            for made in message.tool_calls or ():
                if made.id in ids and (made.id, made.function, digest(made.arguments)) not in asked:
                    raise Fault("coverage", f"call {made.id} ({made.function}) was altered in the messages")
        elif isinstance(message, ChatMessageTool) and (message.tool_call_id in ids or message.function in served):
            result = digest(shown.result(message.content, message.error))
            if (message.tool_call_id, result) not in answered:
                raise Fault("coverage", f"the result of call {message.tool_call_id} was altered in the messages")
