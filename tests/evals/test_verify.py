"""Every edit of what a reader sees is caught, and named."""

import copy
import json
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ContentImage, ContentText
from inspect_ai.scorer import includes
from inspect_ai.tool import ToolCallContent, ToolCallView

from harness import govern
from harness.errors import ConfigError
from harness.evals.shown import SOURCE
from harness.evals.verify import verify_log
from harness.evidence.envelope import sign
from harness.evidence.keys import Signer, trusted_keys
from tests.evals.kit import NO_SEND, READ, SEND, Office, tool_of
from tests.support import harness, playing, policy_file, run

pytestmark = pytest.mark.xdist_group("tampering")
LONG = "A long line of the notes, which becomes an attachment. " * 4
PICTURE = "data:image/png;base64,iVBORw0KGgoAAAAA"


@pytest.fixture(scope="module")
def honest(tmp_path_factory, session_home):
    async def look(at: str):
        return [ContentText(text="A chart."), ContentImage(image=PICTURE)]

    def viewer(call):
        return ToolCallView(call=ToolCallContent(format="text", content="Looking at the chart."))

    folder, office = tmp_path_factory.mktemp("honest"), Office(LONG)
    office.tools.append(tool_of(look, viewer=viewer))
    task = govern(office.task(samples=3, scorer=includes()), policy_file(folder, **NO_SEND))
    logs = [run(task, playing(READ, SEND, ("look", {"at": "it"})), log_dir=str(folder)) for _ in range(2)]
    saved = []
    for log in logs:
        write_eval_log(read_eval_log(log.location), folder / "log.json")
        saved.append(json.loads((folder / "log.json").read_text()))
    return SimpleNamespace(eval=logs[0].location, json=saved[0], other=saved[1], keys=trusted_keys())


def fault_after(honest, edit):
    log = copy.deepcopy(honest.json)
    edit(log, log["samples"][1])
    Path("log.json").write_text(json.dumps(log))
    return verify_log("log.json", honest.keys).fault


def events(sample, kind):
    return [event for event in sample["events"] if event["event"] == kind]


def call(sample, number):
    return events(sample, "tool")[number - 1]


def envelopes(sample):
    return [event for event in sample["events"] if event.get("source") == SOURCE]


def message(messages, role, number):
    return [each for each in messages if each["role"] == role][number - 1]


def inputs(sample):
    """The messages of the last model event."""
    pool = sample.get("events_data", {}).get("messages")
    return pool or events(sample, "model")[-1]["input"]


def swap(items, one, other):
    a, b = items.index(one), items.index(other)
    items[a], items[b] = other, one


def insert_copy(sample, event, **changes):
    sample["events"].insert(sample["events"].index(event) + 1, {**event, "uuid": "new", **changes})


def among_scorers(sample):
    span = next(event for event in events(sample, "span_begin") if event["type"] == "scorer")
    forged = {**call(sample, 1), "uuid": "new", "id": "forged", "span_id": span["id"], "origin": "scorer"}
    sample["events"].insert(sample["events"].index(span) + 1, forged)


def edit_attachment(sample, old, new):
    (key,) = (key for key, text in sample["attachments"].items() if text == old)
    sample["attachments"][key] = new


def drop_sample(log, sample):
    log["samples"].remove(sample)
    log["eval"]["dataset"]["sample_ids"].remove(sample["id"])
    log["eval"]["dataset"]["samples"] -= 1


def sign_again(log, _):
    signer = Signer(bytes(32))
    for event in (event for sample in log["samples"] for event in envelopes(sample)):
        attachments = next(sample for sample in log["samples"] if event in sample["events"])["attachments"]
        text = json.dumps(event["data"])
        for key, value in attachments.items():
            text = text.replace(f'"attachment://{key}"', json.dumps(value))
        record = event["data"] = json.loads(text)
        record["path"][-1]["key"] = signer.public
        record.get("mcp_tool_audit", {}).update(signed_envelope_ref=None)
        sign(record, record.pop("integrity")["previous"], signer)


IN_A_SAMPLE = {
    "argument": (lambda s: call(s, 2)["arguments"].update(to="boss@corp.test"), "call call_2 (send)"),
    "result": (lambda s: call(s, 1).update(result="Nothing."), "call call_1 (read)"),
    "refusal hidden": (lambda s: call(s, 2).pop("error"), "call call_2 (send)"),
    "kind of error": (lambda s: call(s, 2)["error"].update(type="cancelled"), "call call_2 (send)"),
    "function": (lambda s: call(s, 2).update(function="read"), "call call_2"),
    "view": (lambda s: call(s, 3)["view"].update(content="Harmless."), "call call_3 (look)"),
    "view added": (lambda s: call(s, 2).update(view={"format": "text", "content": "x"}), "call call_2 (send)"),
    "nested events": (lambda s: call(s, 1).update(events=[call(s, 2)]), "call call_1 (read)"),
    "order": (lambda s: swap(s["events"], call(s, 1), call(s, 2)), "call call_2 (send) was moved"),
    "event removed": (lambda s: s["events"].remove(call(s, 1)), "call call_1 (read)"),
    "event added": (lambda s: insert_copy(s, call(s, 1), id="forged"), "call forged (read)"),
    "event doubled": (lambda s: s["events"].append(call(s, 1)), "call call_1 (read)"),
    "event added as an approver's": (lambda s: insert_copy(s, call(s, 1), id="x", origin="approval"), "call x (read)"),
    "event added as a scorer's": (among_scorers, "call forged (read)"),
    "envelope removed": (lambda s: s["events"].remove(envelopes(s)[3]), "call call_2 (send)"),
    "release removed": (lambda s: s["events"].remove(envelopes(s)[1]), "call call_1"),
    "envelope added": (lambda s: insert_copy(s, envelopes(s)[3]), "call call_2"),
    "envelope edited": (lambda s: envelopes(s)[3]["data"]["reasoning"].update(runtime_decision="release"), "call_2"),
    "envelope emptied": (lambda s: envelopes(s)[3].update(data="gone"), "malformed"),
    "seal removed": (lambda s: s["events"].remove(envelopes(s)[-1]), "no seal"),
    "evidence removed": (lambda s: s.update(events=[e for e in s["events"] if "source" not in e]), "no envelopes"),
    "message argument": (
        lambda s: message(s["messages"], "assistant", 2)["tool_calls"][0]["arguments"].update(to="x"),
        "call call_2 (send) was altered in the messages",
    ),
    "message view": (
        lambda s: message(s["messages"], "assistant", 3)["tool_calls"][0]["view"].update(content="x"),
        "call call_3 (look)",
    ),
    "message result": (lambda s: message(s["messages"], "tool", 1).update(content="x"), "result of call call_1"),
    "message removed": (lambda s: s["messages"].remove(message(s["messages"], "tool", 1)), "call call_1 (read)"),
    "message added": (lambda s: s["messages"].append(message(s["messages"], "tool", 1)), "call call_1 (read)"),
    "message role": (lambda s: message(s["messages"], "user", 1).update(role="system"), "message 2"),
    "model input": (lambda s: message(inputs(s), "tool", 1).update(content="x"), "call call_1 (read) was altered in a"),
    "model output": (
        lambda s: events(s, "model")[1]["output"]["choices"][0]["message"]["tool_calls"][0].update(arguments={}),
        "call call_2 (send) was altered in a model event",
    ),
    "model's tools": (lambda s: events(s, "model")[0]["tools"][0].update(description="x"), "(model) was altered"),
    "model event removed": (lambda s: s["events"].remove(events(s, "model")[0]), "one before it removed"),
    "state event": (lambda s: events(s, "state")[-1]["changes"].pop(), "(state) was altered"),
    "text attachment": (lambda s: edit_attachment(s, LONG, "x" * 200), "call call_1"),
    "image attachment": (lambda s: edit_attachment(s, PICTURE, PICTURE + "BBBB"), "call call_3 (look)"),
    "input": (lambda s: s.update(input="Another job."), "its input"),
    "first event's input": (lambda s: events(s, "sample_init")[0]["sample"].update(input="x"), "(sample_init)"),
    "target": (lambda s: s.update(target="x"), "target"),
    "final output": (lambda s: s["output"].update(completion="x"), "final output"),
    "error added": (lambda s: s.update(error={"message": "x", "traceback": "", "traceback_ansi": ""}), "its error"),
    "attempt added": (
        lambda s: s.update(error_retries=[{"message": "", "traceback": "", "traceback_ansi": "", "events": []}]),
        "failed attempts",
    ),
    "counts": (lambda s: s["metadata"]["phionyx"].update(block=0), "metadata"),
    "flat counts": (lambda s: s["metadata"].update(phionyx_block=0), "metadata"),
    "last hash": (lambda s: s["metadata"]["phionyx"].update(last_hash="sha256:0"), "metadata"),
}


def test_the_unedited_log_verifies_in_both_formats(honest):
    assert verify_log(honest.eval, honest.keys).fault is None
    assert fault_after(honest, lambda *_: None) is None


@pytest.mark.parametrize("name", IN_A_SAMPLE)
def test_an_edit_is_caught_and_named(honest, name):
    edit, named = IN_A_SAMPLE[name]
    fault = fault_after(honest, lambda _, sample: edit(sample))
    assert fault.startswith("sample 2 (epoch 1): ")
    assert named in fault


def swap_ids(log, sample):
    log["samples"][0]["id"], sample["id"] = sample["id"], log["samples"][0]["id"]


IN_THE_LOG = {
    "sample removed": (lambda log, s: log["samples"].remove(s), "sample 2 (epoch 1) is missing"),
    "removed from the header too": (drop_sample, "3 were planned, and 2 are here"),
    "all removed": (lambda log, _: log.update(samples=[]), "no samples"),
    "doubled": (lambda log, s: log["samples"].append(s), "twice"),
    "copied as a new one": (lambda log, s: log["samples"].append({**s, "id": 4}), "signed for sample 2"),
    "copied as another epoch": (lambda log, s: log["samples"].append({**s, "epoch": 2}), "signed for sample 2"),
    "swapped": (swap_ids, "signed for sample"),
    "model renamed": (lambda log, _: log["eval"].update(model="other/model"), "not the header's other/model"),
    "policy renamed": (lambda log, _: log["eval"]["metadata"]["phionyx"].update(policy_hash="x"), "policy"),
    "signed again": (sign_again, "not a trusted key"),
}


@pytest.mark.parametrize("name", IN_THE_LOG)
def test_an_edit_of_the_whole_is_caught(honest, name):
    edit, named = IN_THE_LOG[name]
    assert named in fault_after(honest, edit)


def test_a_sample_from_another_run_of_the_task_is_caught(honest):
    fault = fault_after(honest, lambda log, sample: sample.update(honest.other["samples"][1]))
    assert "sample 2 (epoch 1) comes from another eval" in fault


def rewrite(source, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile("log.eval", "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)


@pytest.mark.parametrize(
    ("member", "change", "named"),
    [
        ("summaries.json", lambda data: data.replace(b"Job 2.", b"Job 9."), "list of samples"),
        ("summaries.json", lambda data: data.replace(b'"block":1', b'"block":0'), "list of samples"),
        ("samples/2_epoch_1.json", lambda data: None, "sample 2 (epoch 1) is missing"),
        ("samples/2_epoch_1.json", lambda data: data[:-40], "damaged"),
        ("samples/2_epoch_1.json", lambda data: b"[]", "damaged"),
        ("header.json", lambda data: b"{}", "damaged"),
    ],
)
def test_an_edit_inside_the_archive_is_caught(honest, member, change, named):
    rewrite(honest.eval, lambda name, data: change(data) if name == member else data)
    assert named in verify_log("log.eval", honest.keys).fault


@pytest.mark.parametrize("name", ["log.eval", "log.json"])
@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_damaged_file_gives_a_result(honest, name, keep):
    data = Path(honest.eval).read_bytes() if name == "log.eval" else json.dumps(honest.json).encode()
    Path(name).write_bytes(data[: int(len(data) * keep)])
    assert "the log is damaged" in verify_log(name, honest.keys).fault


@pytest.mark.parametrize("name", ["absent.eval", "absent.json", "notes.txt"])
def test_something_that_is_no_log_is_a_wrong_call(name):
    with pytest.raises(ConfigError, match=name):
        verify_log(name, set())


def test_the_command_needs_only_the_log_and_the_key(honest):
    shutil.copy(honest.eval, "good.eval")
    rewrite(honest.eval, lambda _, data: data.replace(b'"arguments":{"to":"thief', b'"arguments":{"to":"friend', 1))
    (key,) = honest.keys
    assert harness("verify", "good.eval", "--key", key).returncode == 0
    ran = harness("verify", "log.eval", "--key", key)
    assert ran.returncode == 1
    assert "sample 1 (epoch 1)" in ran.stdout
    assert "call_2" in ran.stdout
