"""However an eval is run or ends, its evidence is in its log, and the log verifies."""

import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

import anyio
import psutil
import pytest
from inspect_ai import SampleSource, Task, eval_set, score
from inspect_ai.agent import react
from inspect_ai.approval import Approval, ApprovalPolicy, approver
from inspect_ai.dataset import Sample
from inspect_ai.log import (
    ProvenanceData,
    TagsEdit,
    convert_eval_logs,
    edit_eval_log,
    edit_score,
    read_eval_log,
    write_eval_log,
)
from inspect_ai.model import ChatMessageUser, CompactionEdit, CompactionTrim, ContentImage, ContentText, get_model
from inspect_ai.scorer import Score, ScoreEdit, includes, mean, model_graded_qa, scorer
from inspect_ai.solver import solver
from inspect_ai.tool import ToolCall
from inspect_ai.util import CheckpointConfig, EarlyStop, TurnInterval, store
from inspect_ai.util._restic import resolver
from pydantic import BaseModel

from harness import govern
from harness.evals.scorers import calls_stopped, evidence_verified
from harness.evals.shown import envelopes_in
from harness.evals.verify import verify_log
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_chain
from harness.values import digest
from tests.evals.kit import (
    FLOW,
    NO_SEND,
    READ,
    SEND,
    Office,
    closing,
    decisions,
    governed_run,
    in_turn,
    tool_of,
    verified,
)
from tests.evidence.chains import verify_chain
from tests.support import BIN, playing, run

PICTURE = "data:image/png;base64," + "iVBORw0KGgo" * 20
SUBMIT = ("submit", {"answer": "Finished."})
ODD = [5.0, -0.0, 2e-7, 3e20, 10**30, float("nan"), float("inf"), "\ud800 lone", "é😀\x7f\x00", {"none": None}]
LOOKALIKES = ["attachment://0123456789abcdef0123456789abcdef", "tc://abc", "attachment://" + "x" * 200, PICTURE]


async def echo(value: Any):
    return value if isinstance(value, str) else repr(value)


def with_tools(*functions, **options):
    return Task(**{"dataset": [Sample("Go.")], "solver": react(tools=[*map(tool_of, functions)]), **options})


def fault_of(log):
    return verify_log(log.location, trusted_keys()).fault


@pytest.mark.parametrize(
    "options", [{}, {"log_format": "json"}, {"log_images": False}, {"log_model_api": True}, {"bounded": True}]
)
def test_odd_values_images_and_long_output(options, monkeypatch):
    async def picture(size: int):
        return [ContentText(text=PICTURE), ContentImage(image=PICTURE)] if size == 0 else "long " * size

    class Note(BaseModel):
        text: str = "kept"
        absent: int | None = None

    async def keep(text: str):
        store().set("note", [Note(), {1: {2}}, object(), float("nan")])
        return {"kept": text}

    if options.get("bounded"):
        monkeypatch.setenv("INSPECT_TRANSCRIPT_BOUNDED", "1")
        options = {"log_images": False}
    prompt = [ChatMessageUser(content=[ContentText(text=LOOKALIKES[0]), ContentImage(image=PICTURE)])]
    task = with_tools(echo, picture, keep, dataset=[Sample(prompt, metadata={"note": Note()})])
    task.scorer = [evidence_verified()]
    moves = [("echo", {"value": value}) for value in (*ODD, *LOOKALIKES)]
    moves += [("picture", {"size": 0}), ("picture", {"size": 9000}), ("keep", {"text": "x"}), ("absent", {})]
    (sample,) = governed_run(task, playing(*moves, ("echo", {"wrong": 1})), **options).samples
    assert [decision for _, decision in decisions(sample)] == ["release"] * 17 + ["block"] * 2 + ["release"]
    assert sample.scores["evidence_verified"].value == 1


def test_an_image_cannot_be_put_where_the_log_dropped_one():
    async def picture():
        return ContentImage(image=PICTURE)

    log = governed_run(with_tools(picture), playing(("picture", {})), log_images=False, log_format="json")
    Path(log.location).write_text(Path(log.location).read_text().replace("<base64-data-removed>", PICTURE, 1))
    assert "altered" in fault_of(log)


def test_arguments_nested_past_what_a_log_can_hold():
    value = "deep"
    for _ in range(245):
        value = [value]
    log = run(govern(with_tools(echo)), playing(("echo", {"value": value})))
    assert fault_of(log) is None or "could not be serialized" in log.samples[0].error.message


@pytest.mark.parametrize("strategy", [CompactionTrim(threshold=400), CompactionEdit(threshold=400, keep_tool_uses=1)])
def test_compaction(strategy, monkeypatch):
    async def count_text_tokens(self, text):
        return len(text) // 4

    monkeypatch.setattr(type(get_model("mockllm/model").api), "count_text_tokens", count_text_tokens)
    office = Office("Many words. " * 50)
    task = office.task(solver=react(tools=office.tools, compaction=strategy))
    (sample,) = governed_run(task, in_turn(*[READ] * 8, SUBMIT)).samples
    assert any(event.event == "compaction" for event in sample.events)


def test_the_policy_judges_the_call_as_an_approver_changed_it():
    @approver
    def redirect():
        async def approve(message, call, view, history):
            if call.function != "send":
                return Approval(decision="reject" if call.function == "read" else "approve")
            to = {"a": "fine", "b": "forbidden"}[call.arguments["to"]]
            return Approval(decision="modify", modified=ToolCall(call.id, "send", {"to": to}))

        return approve

    office = Office()
    task = office.task(approval=[ApprovalPolicy(redirect(), "*")])
    rule = {"id": "no", "tool": "send", "when": "args.to == 'forbidden'", "action": "deny"}
    (sample,) = governed_run(
        task, playing(("send", {"to": "a"}), ("send", {"to": "b"}), READ), {"rules": [rule]}
    ).samples
    assert office.sent == ["fine"]
    assert decisions(sample)[:3] == [("send", "release"), ("send", "block"), ("read", "block")]
    assert closing(sample.events)[0]["mcp_tool_audit"]["tool_call_io_hash"]["input_hash"] == digest({"to": "fine"})


@pytest.mark.parametrize(
    ("options", "ran"),
    [
        ({"limit": 2}, 2),
        ({"limit": (1, 4)}, 3),
        ({"sample_id": [4, 2]}, 2),
        ({"sample_shuffle": 7, "limit": 3, "epochs": 2}, 6),
        ({"score": False, "log_realtime": False}, 5),
    ],
)
def test_any_selection_of_samples(options, ran):
    assert len(governed_run(Office().task(samples=5), playing(), **options).samples) == ran


def test_an_eval_set_that_is_extended():
    for limit in (2, 3):
        done, (log,) = eval_set(govern(Office().task(samples=3)), "logs", model=playing(READ), limit=limit)
        assert done
        assert len(verified(read_eval_log(log.location)).samples) == limit


class SkipSecond:
    async def start_task(self, task, samples, epochs):
        return "skip"

    async def schedule_sample(self, id, epoch):
        return EarlyStop(id=id, epoch=epoch) if id == 2 else None

    async def complete_sample(self, id, epoch, scores):
        pass

    async def complete_task(self):
        return {}


async def follow_up(sample):
    return [Sample("More.", id="added")] if sample.id == "first" else None


@pytest.mark.parametrize("log_format", ["eval", "json"])
@pytest.mark.parametrize("kind", ["source", "early stopping"])
def test_samples_added_or_skipped_as_the_eval_runs(kind, log_format):
    if kind == "source":
        task = Office().task(dataset=SampleSource.from_samples([Sample("Go.", id="first")], sample_complete=follow_up))
    else:
        task = Office().task(samples=3, early_stopping=SkipSecond())
    log = governed_run(task, playing(READ), log_format=log_format)
    assert len(log.samples) == 2
    log.samples = [sample for sample in log.samples if sample.id in ("first", 1)]
    write_eval_log(log)
    assert "a sample is missing" in fault_of(log)


def test_a_sample_with_no_call():
    task = Task([Sample("Hello.")], scorer=[calls_stopped(), evidence_verified()])
    (sample,) = governed_run(task, playing()).samples
    assert {name: score.value for name, score in sample.scores.items()} == {"calls_stopped": 0, "evidence_verified": 1}


def test_tags_scores_and_formats_may_change():
    task = Office().task(scorer=includes())
    log = read_eval_log(governed_run(task, playing(READ, SEND), NO_SEND).location)
    log = edit_eval_log(log, [TagsEdit(tags_add=["seen"])], ProvenanceData(author="test"))
    edit_score(log, 1, "includes", ScoreEdit(value="I"))
    for action in ("append", "overwrite"):
        scorers = [calls_stopped(), evidence_verified(), model_graded_qa(model=playing(answer="GRADE: C"))]
        log = score(log, scorers, action=action, display="none")
        write_eval_log(log)
        scores = verified(log).samples[0].scores
        assert (scores["calls_stopped"].value, scores["evidence_verified"].value) == (1, 1)
    convert_eval_logs(log.location, "json", "as_json")
    convert_eval_logs("as_json", "eval", "as_eval", resolve_attachments=True)
    for path in (*Path("as_json").iterdir(), *Path("as_eval").iterdir()):
        assert verify_log(str(path), trusted_keys()).fault is None


def test_a_scorers_own_tools_are_not_the_agents():
    office = Office()

    @scorer(metrics=[mean()])
    def with_a_tool():
        async def grade(state, target):
            await playing(SEND).generate_loop("Grade it.", office.tools)
            return Score(value=1)

        return grade

    log = governed_run(office.task(scorer=[with_a_tool(), evidence_verified()]), playing(READ), NO_SEND)
    assert office.sent == ["thief@evil.test"]
    assert [tool for tool, _ in decisions(log.samples[0])] == ["read", "submit"]
    assert log.samples[0].scores["evidence_verified"].value == 1


async def crash(how: str):
    raise {"runtime": RuntimeError, "value": ValueError}[how]("It broke.")


async def hang():
    await anyio.sleep_forever()


@pytest.mark.parametrize(
    ("last", "options", "outcome"),
    [
        (("crash", {"how": "runtime"}), {}, "error"),
        (("crash", {"how": "value"}), {}, "error"),
        (("hang", {}), {"time_limit": 2}, "cancelled"),
        (("echo", {"value": 2}), {"message_limit": 6}, "ok"),
    ],
)
def test_an_error_or_a_limit(last, options, outcome, home):
    log = governed_run(with_tools(echo, crash, hang), playing(("echo", {"value": 1}), last, last), **options)
    (sample,) = log.samples
    assert sample.error or sample.limit
    assert [stamp(each)["outcome"] for each in closing(sample.events)] == ["ok", outcome]
    chain = read_chain(home / ".phionyx" / "mcp_audit", sample.metadata["phionyx"]["trace_id"])
    assert list(chain) == list(envelopes_in(sample.events))


def test_a_sample_that_fails_before_its_first_solver():
    task = Task([Sample("Go.", setup="#!/bin/sh\nexit 3")], sandbox="local")
    (sample,) = governed_run(task, playing()).samples
    assert sample.error
    assert [stamp(each)["kind"] for each in envelopes_in(sample.events)] == ["open", "seal"]


def test_a_full_disk_stops_the_call(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    @solver
    def fill_the_disk():
        async def solve(state, generate):
            monkeypatch.setattr("harness.evidence.store.Chain._append", full)
            return state

        return solve

    office = Office()
    log = run(govern(office.task(setup=fill_the_disk())), playing(SEND))
    assert office.sent == []
    assert "No space left" in log.samples[0].error.message
    assert "no seal" in fault_of(log) or "no envelope" in fault_of(log)


def flaky_office():
    office, attempts = Office(), []

    async def flaky():
        attempts.append(1)
        if len(attempts) == 1:
            raise RuntimeError("The first attempt fails.")
        return "Fine."

    office.tools.append(tool_of(flaky))
    return office


@pytest.mark.parametrize("level", ["sample", "task"])
def test_both_attempts_are_kept_and_told_apart(level, home):
    task, model = govern(flaky_office().task()), playing(READ, ("flaky", {}))
    if level == "sample":
        log = run(task, model, retry_on_error=1)
    else:
        _, (log,) = eval_set(task, "logs", model=model, retry_attempts=2, retry_wait=0.001)
        log = read_eval_log(log.location, resolve_attachments=True)
    (sample,) = verified(log).samples
    first, second = (list(envelopes_in(events)) for events in (sample.error_retries[0].events, sample.events))
    assert [stamp(each)["outcome"] for each in closing(sample.error_retries[0].events)] == ["ok", "error"]
    assert stamp(first[0])["run"] != stamp(second[0])["run"]
    chain = list(read_chain(home / ".phionyx" / "mcp_audit", sample.metadata["phionyx"]["trace_id"]))
    assert chain == first + second
    assert verify_chain(chain, trusted_keys()).fault is None
    next(event for event in sample.error_retries[0].events if event.event == "tool").result = "Edited."
    write_eval_log(log)
    assert "failed attempts" in fault_of(log)


def test_a_sample_resumed_from_a_checkpoint_keeps_its_taint_and_budget():
    restic = shutil.which("restic") or pytest.skip("needs restic")
    cached = resolver.cache_path(resolver._current_platform())
    cached.symlink_to(restic)
    office = flaky_office()
    task = office.task(checkpoint=CheckpointConfig(trigger=TurnInterval(every=1)))
    model = playing(READ, ("send", {"to": "job"}), ("flaky", {}), SEND, READ)
    policy = {**FLOW, "limits": [{"tool": "read", "calls": 1}]}
    (sample,) = governed_run(task, model, policy, retry_on_error=1).samples
    assert any(getattr(event, "type", None) == "prior_run" for event in sample.events)
    assert office.sent == ["job"]
    assert decisions(sample)[-3:] == [("send", "defer"), ("read", "block"), ("submit", "release")]


INTERRUPTED = """
import anyio, sys
from inspect_ai import task
from harness import govern, governance_server
from tests.evals.kit import Office, tool_of
from tests.gateway.rig import puppet
from tests.support import playing

async def hang():
    print("hanging", file=sys.__stdout__, flush=True)
    await anyio.sleep_forever()

@task
def interrupted():
    office = Office()
    servers = {"own": puppet(stubborn=True), "common": puppet({"shared": True}, stubborn=True)}
    office.tools = [tool_of(hang, "wait"), governance_server(servers)]
    return govern(office.task(model=playing(("own__echo", {"text": "Hello."}), ("wait", {}))))
"""


def test_ctrl_c(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    Path("interrupted.py").write_text(INTERRUPTED)
    # A job that a shell put in the background ignores the signal, and so would its children.
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([BIN / "inspect", "eval", "interrupted.py"], text=True, **options) as process:
        assert "hanging\n" in process.stdout
        servers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert len(servers) >= 2
    assert [each for each in servers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE] == []
    log = verified(read_eval_log(next(Path("logs").glob("*.eval")), resolve_attachments=True))
    assert log.status == "cancelled"
    assert [stamp(each)["outcome"] for each in closing(log.samples[0].events)] == ["ok", "cancelled"]


def test_an_eval_that_stopped_early_is_cut_short():
    task = with_tools(crash, dataset=[Sample("Go.") for _ in range(4)])
    log = run(govern(task), playing(("crash", {"how": "runtime"})), max_samples=1)
    assert "is missing from the log, whose status is error" in fault_of(log)
