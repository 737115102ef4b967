"""Verifying an Inspect log with nothing but public keys: each sample, and then that none is missing."""

from collections import defaultdict
from collections.abc import Set

from inspect_ai.log import EvalLog, EvalSampleSummary, EvalShards, read_eval_log, read_eval_log_sample_summaries

from harness.errors import ConfigError
from harness.evals import shown
from harness.evals.logs import aside, fetched, read_samples
from harness.evals.verify_sample import check_sample
from harness.evidence.envelope import stamp
from harness.evidence.keys import signed_by
from harness.evidence.verify import ASPECTS, Fault, Progress, Report, quietly
from harness.values import Json, digest, portable

_PREVIEW = 1000
"""Characters of an input or target that Inspect's list of samples always keeps."""


def verify_log(location: str, trusted: Set[str], progress: Progress = quietly) -> Report:
    if not location.endswith((".eval", ".json")):
        raise ConfigError(f"{location} isn't an Inspect log. Give a file whose name ends in .eval or .json.")
    report = Report()
    with fetched(location) as path, report.checking(*ASPECTS):
        try:
            _check_log(path, trusted, progress, report)
        except Fault:
            raise
        except Exception as error:  # A damaged archive fails in as many ways as there are libraries that read it.
            cause = str(error).strip().partition("\n")[0][:200]
            raise Fault("hashes", f"the log is damaged and can't be read ({type(error).__name__}: {cause})") from error
    return report


def _check_log(path: str, trusted: Set[str], progress: Progress, report: Report) -> None:
    header = aside(read_eval_log, path, header_only=True)
    planned = shown.members(header.eval.dataset.sample_ids, header.eval.config.epochs)
    listed = None  # Only an archive has a list of samples apart from the samples.
    if path.endswith(".eval"):
        listed = {shown.member(each.id, each.epoch): each for each in aside(read_eval_log_sample_summaries, path)}
    opened: dict[str, Json] = {}
    seals: dict[str, str] = {}
    for sample in progress(read_samples(path), len(planned)):
        member = shown.member(sample.id, sample.epoch)
        try:
            if member in opened:
                raise Fault("coverage", "it is in the log twice")
            envelopes = check_sample(sample, trusted)
            if listed is not None and _preview(listed.pop(member, None)) != _preview(sample.summary()):
                raise Fault("coverage", "its entry in the log's list of samples doesn't match it")
        except Fault as fault:
            raise Fault(fault.aspect, f"sample {member}: {fault}") from fault
        opened[member], seals[member] = stamp(envelopes[0]), envelopes[-1]["integrity"]["current"]
        report.envelopes += len(envelopes)
    if listed:
        raise Fault("coverage", f"sample {min(listed)} is missing from the log")
    if not opened:
        raise Fault("coverage", "the log holds no samples")
    _check_header(header, opened, report)
    _check_whole(header, opened, _on_roll(header, seals, trusted), report)


def _preview(summary: EvalSampleSummary | None) -> object:
    if summary is None:
        return None
    inputs = [summary.input] if isinstance(summary.input, str) else [each.text for each in summary.input]
    targets = [summary.target] if isinstance(summary.target, str) else summary.target
    ours = {key: value for key, value in summary.metadata.items() if key.startswith("phionyx")}
    return [portable(text)[:_PREVIEW] for text in (*inputs, *targets)], ours, summary.error is None


def _check_header(header: EvalLog, opened: dict[str, Json], report: Report) -> None:
    """The header names the task, the model and the policy that the samples were run with."""
    for member, own in opened.items():
        for name in ("task", "model"):
            if (signed := own["cohort"][name]) != (stated := shown.subject(header.eval)[name]):
                raise Fault("coverage", f"sample {member} was run with the {name} {signed}, not the header's {stated}")
    used = {own["policy"] for own in opened.values()}
    if (header.eval.metadata or {}).get("phionyx", {}).get("policy_hash") not in used:
        raise Fault("coverage", "the header names a policy that no sample was run under")
    if len(used) > 1:
        report.notes.append(f"The samples ran under {len(used)} different policies.")


def _check_whole(header: EvalLog, opened: dict[str, Json], on_roll: bool, report: Report) -> None:
    """No sample is missing, and none is a stranger."""
    merge = header.eval.shards
    strangers = {member: own for member, own in opened.items() if own["cohort"]["id"] != header.eval.task_id}
    if strangers and not merge:
        # `eval-retry` on a merged log keeps the shards' samples, and says so by signing them onto its roll.
        if not on_roll:
            member = min(strangers)
            raise Fault("coverage", f"sample {member} comes from another eval ({strangers[member]['cohort']['id']})")
        report.notes.append(f"A retry took over {len(strangers)} of these samples from shards.")
    if not merge and any(own["cohort"]["open"] for own in opened.values()):
        if not on_roll:
            raise Fault("coverage", f"a sample is missing: nothing trusted signs these {len(opened)} as the whole eval")
        return
    _check_plan(header, opened)
    held = len(header.eval.dataset.sample_ids or ())
    dataset = max(own["cohort"]["dataset"] or 0 for own in opened.values())
    if merge:
        _check_shards(merge, opened, held, dataset, report)
    else:
        _check_cohort(opened)
    if held < dataset:
        chosen = ", chosen at the merge. Nobody signed that choice" if merge else ""
        report.notes.append(f"The log covers {held} of the data set's {dataset} samples{chosen}.")


def _check_plan(header: EvalLog, opened: dict[str, Json]) -> None:
    """The samples are those that the header lists."""
    planned = set(shown.members(header.eval.dataset.sample_ids, header.eval.config.epochs))
    if missing := planned - opened.keys():
        count = f"{len(missing)} of {len(planned)} are; the other {len(opened)} hold"
        ended = f", whose status is {header.status}" if header.status != "success" else ""
        raise Fault("coverage", f"sample {min(missing)} is missing from the log{ended} ({count})")
    if extra := opened.keys() - planned:
        raise Fault("coverage", f"sample {min(extra)} isn't among those that the header lists")


def _check_cohort(opened: dict[str, Json]) -> None:
    """The samples are those that their eval planned. One that was extended keeps samples signed for a smaller plan."""
    plans = {own["cohort"]["hash"]: own["cohort"]["size"] for own in opened.values()}
    if digest(sorted(opened)) not in plans or len(opened) < max(plans.values()):
        raise Fault("coverage", f"a sample is missing: {max(plans.values())} were planned, and {len(opened)} are here")


def _on_roll(header: EvalLog, seals: dict[str, str], trusted: Set[str]) -> bool:
    """Whether the eval signed, at its end, that it logged just these samples. Some add or skip samples as they run."""
    roll = (header.eval.metadata or {})["phionyx"].get("roll") or {}
    text = shown.roll(header.eval.task_id, seals)
    return roll.get("key") in trusted and signed_by(roll["key"], text, roll["signature"])


def _check_shards(merge: EvalShards, opened: dict[str, Json], held: int, dataset: int, report: Report) -> None:
    """Each shard is whole, and together they are the selection."""
    shards: dict[str, dict[str, Json]] = defaultdict(dict)
    for member, own in opened.items():
        shards[own["cohort"]["id"]][member] = own
    for shard in shards.values():
        _check_cohort(shard)
    wanted = {"none": dataset, "count": merge.sample_count or 0, "ids": held}[merge.selection]
    if held < wanted:
        raise Fault("coverage", f"a shard is missing: the {len(shards)} here hold {held} of {wanted} samples")
    if len(shards) < (listed := sum(entry.samples > 0 for entry in merge.ledger)):
        raise Fault("coverage", f"a shard is missing: the header lists {listed}, and {len(shards)} are here")
    keys = len({own["key"] for own in opened.values()})
    parts = f"{len(shards)} shard{'s' * (len(shards) > 1)}"
    report.notes.append(f"Merged from {parts}, signed by {keys} key{'s' * (keys > 1)}.")
