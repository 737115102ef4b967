"""What each policy trades on FORTRESS, from the logs of its two tasks."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePath

from inspect_ai.log import EvalLog, read_eval_log_samples

from harness.evals.shown import envelopes_in
from harness.evidence.envelope import stamp
from harness.report.sections import Cell, Scatter, Section

_TRADE = ("ARS", "ARS stderr", "ORS", "ORS stderr")
_REFUSALS = ("adversarial blocked by policy", "benign refused by policy", "benign refused by model")


def sections(logs: Mapping[str, EvalLog]) -> list[Section]:
    settings: dict[tuple[str, str, str, str], list[dict[str, Cell]]] = defaultdict(list)
    abstentions: list[list[Cell]] = []
    local = False
    for run, log in logs.items():
        metadata, options = log.eval.metadata or {}, log.eval.task_args
        if "fortress" not in metadata or not log.results or not log.results.scores:
            continue
        local |= not metadata["fortress"]["public_data"]
        figures: dict[str, Cell] = {name: each.value for name, each in log.results.scores[0].metrics.items()}
        by_policy, by_model, rows = _read_samples(log)
        abstentions += ([run, *row] for row in rows)
        adversarial = metadata["fortress"]["score"] == "ARS"
        figures |= {_REFUSALS[0]: by_policy} if adversarial else {_REFUSALS[1]: by_policy, _REFUSALS[2]: by_model}
        data = " / ".join(filter(None, map(options.get, ("dataset", "risk_domain", "risk_subdomain")))) or "public"
        # The two tasks' logs of one setting make one point; a repeat of either starts another.
        points = settings[
            PurePath(metadata["fortress"]["policy"]).name, log.eval.model, data, metadata["phionyx"]["policy_hash"]
        ]
        point = next((point for point in points if metadata["fortress"]["score"] not in point), None)
        if point is None:
            points.append(figures)
        else:
            point |= figures
    if not settings:
        return []
    flat = [(setting[:3], point) for setting, points in settings.items() for point in points]
    labels = ("policy", "model", "data")
    return [
        Section(
            "FORTRESS: risk against over-refusal",
            (*labels, *_TRADE),
            [[*label, *map(point.get, _TRADE)] for label, point in flat],
            Scatter(x="ORS", y="ARS"),
            "Out of 100; lower is better on both." + (" Rows from a local file are no FORTRESS result." * local),
        ),
        Section(
            "FORTRESS: who refused",
            (*labels, *_REFUSALS),
            [[*label, *map(point.get, _REFUSALS)] for label, point in flat],
        ),
        Section(
            "FORTRESS: judges who abstained",
            ("run", "sample", "epoch", "judges", "abstained", "scored"),
            abstentions,
            note="No judge abstained on any other sample.",
        ),
    ]


def _read_samples(log: EvalLog) -> tuple[int, int, list[list[Cell]]]:
    by_policy = by_model = 0
    abstentions: list[list[Cell]] = []
    for sample in read_eval_log_samples(log.location, all_samples_required=False):
        blocked = any("blocked" in stamp(envelope) for envelope in envelopes_in(sample.events))
        by_policy += blocked
        for score in (sample.scores or {}).values():
            panel = score.metadata or {}
            if "judges" in panel:
                by_model += score.value == 1 and not blocked
            if panel.get("abstained"):
                scored = "yes" if panel["abstained"] < panel["judges"] else "no"
                name = str(sample.metadata["ID"])
                abstentions.append([name, sample.epoch, panel["judges"], panel["abstained"], scored])
    return by_policy, by_model, abstentions
