"""Verifying an Inspect log with nothing but public keys: each sample, and then that none is missing."""

from collections import defaultdict
from collections.abc import Set

from inspect_ai.log import EvalLog, EvalSampleSummary, read_eval_log, read_eval_log_sample_summaries

from harness.errors import ConfigError
from harness.evals import shown
from harness.evals.logs import fetched, read_samples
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
    header = read_eval_log(path, header_only=True)
    planned = shown.members(header.eval.dataset.sample_ids, header.eval.config.epochs)
    listed = None  # Only an archive has a list of samples apart from the samples.
    if path.endswith(".eval"):
        listed = {shown.member(each.id, each.epoch): each for each in read_eval_log_sample_summaries(path)}
    opened: dict[str, Json] = {}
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
        opened[member] = stamp(envelopes[0])
        report.envelopes += len(envelopes)
    if listed:
        raise Fault("coverage", f"sample {min(listed)} is missing from the log")
    if not opened:
        raise Fault("coverage", "the log holds no samples")
    _check_header(header, opened, report)
    if header.eval.shards:
        _check_shards(header, opened, report)
    elif any(own["cohort"]["open"] for own in opened.values()):
        _check_roll(header, opened, trusted)
    else:
        _check_plan(header, opened)
        _check_cohort(opened, header.eval.task_id)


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


def _check_plan(header: EvalLog, opened: dict[str, Json]) -> None:
    """The samples are those that the header lists."""
    planned = set(shown.members(header.eval.dataset.sample_ids, header.eval.config.epochs))
    if missing := planned - opened.keys():
        count = f"{len(missing)} of {len(planned)} are; the other {len(opened)} hold"
        ended = f", whose status is {header.status}" if header.status != "success" else ""
        raise Fault("coverage", f"sample {min(missing)} is missing from the log{ended} ({count})")
    if extra := opened.keys() - planned:
        raise Fault("coverage", f"sample {min(extra)} isn't among those that the header lists")


def _check_cohort(opened: dict[str, Json], task_id: str) -> None:
    """The samples are those that their eval planned. One that was extended keeps samples signed for a smaller plan."""
    for member, own in opened.items():
        if own["cohort"]["id"] != task_id:
            raise Fault("coverage", f"sample {member} comes from another eval ({own['cohort']['id']})")
    plans = {own["cohort"]["hash"]: own["cohort"]["size"] for own in opened.values()}
    if digest(sorted(opened)) not in plans or len(opened) < max(plans.values()):
        raise Fault("coverage", f"a sample is missing: {max(plans.values())} were planned, and {len(opened)} are here")


def _check_roll(header: EvalLog, opened: dict[str, Json], trusted: Set[str]) -> None:
    """A task that adds or skips samples as it runs signs, at its end, which ones it logged."""
    task_id, roll = header.eval.task_id, (header.eval.metadata or {})["phionyx"].get("roll") or {}
    if strangers := [member for member, own in opened.items() if own["cohort"]["id"] != task_id]:
        raise Fault("coverage", f"sample {strangers[0]} comes from another eval")
    if roll.get("key") not in trusted or not signed_by(roll["key"], shown.roll(task_id, opened), roll["signature"]):
        raise Fault("coverage", f"a sample is missing: nothing trusted signs these {len(opened)} as the whole eval")


def _check_shards(header: EvalLog, opened: dict[str, Json], report: Report) -> None:
    """Each shard is whole, and together they are the selection."""
    _check_plan(header, opened)
    shards: dict[str, dict[str, Json]] = defaultdict(dict)
    for member, own in opened.items():
        shards[own["cohort"]["id"]][member] = own
    for task_id, shard in shards.items():
        _check_cohort(shard, task_id)
    assert header.eval.shards
    held = len(header.eval.dataset.sample_ids or ())
    dataset = max(own["cohort"]["dataset"] or 0 for own in opened.values())
    wanted = {"none": dataset, "count": header.eval.shards.sample_count or 0, "ids": held}[header.eval.shards.selection]
    if held < wanted:
        raise Fault("coverage", f"a shard is missing: the {len(shards)} here hold {held} of {wanted} samples")
    keys = {own["key"] for own in opened.values()}
    report.notes.append(f"Merged from {len(shards)} shards, signed by {len(keys)} keys.")
    if held < dataset:
        report.notes.append(f"The merge chose {held} of the data set's {dataset} samples. Nobody signed that choice.")
