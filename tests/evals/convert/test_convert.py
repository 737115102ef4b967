import copy
import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import fsspec
import pytest
from inspect_ai import score
from inspect_ai.analysis import evals_df, samples_df
from inspect_ai.event import InfoEvent, ToolEvent
from inspect_ai.log import (
    EvalSample,
    EvalSampleLimit,
    ProvenanceData,
    TagsEdit,
    convert_eval_logs,
    edit_eval_log,
    read_eval_log,
    read_eval_log_samples,
    write_eval_log,
)
from inspect_ai.scorer import includes

from harness import verify
from harness.errors import HarnessError
from harness.evals.convert import (
    archive,
    convert_trace,
    envelope_chain_from_directory,
    envelope_chain_to_inspect_log,
    files,
    write_log,
)
from harness.evals.convert.verify import verify_any
from harness.evals.shown import envelopes_in
from harness.evidence.store import Chain
from tests import peers
from tests.evidence.chains import SIGNER, TRUSTED, call, cli, edit, foreign, load, open_run, ours, save

AWKWARD = {"a": 5.0, "b": -0.0, "c": 2e-7, "d": 3e20, "e": "\ud800 \x7f é 😀", "f": 10**30, "g": float("nan")}
LAYOUTS = pytest.mark.parametrize("layout", [[], ["--conversation"]], ids=["turns", "conversation"])


def convert(trace, *options, status=0):
    ran = cli("convert", "--trace", trace, "--audit-root", "store", "--key", SIGNER.public, *options)
    assert ran.exit_code == status, ran.output
    return ran.stdout.strip().rpartition(" to ")[2]


def fault(location):
    return verify_any(str(location), TRUSTED).fault


def rewritten(location, change):
    log = read_eval_log(location, resolve_attachments=True)
    change(log)
    write_eval_log(log, "changed.eval")
    return "changed.eval"


def tree(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("trace", ["signed", "unsigned", "demo"])
def test_phionyx_chains_become_logs_that_inspect_opens(trace, home):
    stored = load(shutil.copytree(peers.rge("audit"), Path("store")) / trace)
    before = tree("store")
    ran = cli("convert", "--trace", trace, "--audit-root", "store")
    assert (ran.exit_code, "not verified" in ran.stderr) == (0, True)
    assert (tree("store"), tree(home)) == (before, {})
    location = f"logs/phionyx_governed_replay/{trace}.eval"
    assert list(tree("logs")) == [Path(location)]
    log = read_eval_log(location)
    assert (log.status, log.eval.run_id, log.eval.model) == ("success", trace, "none/example.host")
    assert not log.results.scores
    for sample, envelope in zip(log.samples, stored, strict=True):
        assert (sample.id, sample.input) == (envelope["subject"]["turn_index"], envelope["input"]["user_text"])
        sources = ["phionyx.pipeline.block"] * len(envelope["path"]) + ["phionyx.mcp.tool_call", "phionyx.envelope"]
        assert [event.source for event in sample.events] == sources
        assert sample.metadata["phionyx"]["trace_id"] == trace
        assert sample.metadata["phionyx"]["mcp_tool_audit"] == envelope["mcp_tool_audit"]
    assert cli("verify", location, "--key", peers.rge("signed.pub")).exit_code == (trace != "signed")


def test_the_metadata_holds_all_that_phionyx_gives():
    options = ["show", "--trace", "signed", "--audit-root", peers.rge("audit")]
    theirs = json.loads(subprocess.check_output([peers.phionyx() / "phionyx-eval-inspect", *options]))
    shown = json.loads(cli(*options).stdout)

    def within(part, whole):
        if isinstance(part, dict):
            return all(within(value, whole[key]) for key, value in part.items())
        return part == whole

    for sample, other in zip(shown["samples"], theirs["samples"], strict=True):
        assert within({key: other[key] for key in ("id", "epoch", "input", "metadata")}, sample)
        for event, mine in zip(other["events"], sample["events"][:-1], strict=True):
            assert within(event["data"], mine["data"])
    assert all(shown["eval"][key] == theirs["eval"][key] for key in ("task", "run_id"))


@pytest.mark.parametrize("version", ["v0_1", "v0_2"])
def test_an_envelope_is_a_sample(version):
    foreign("store", turns=(0, 5, 3), version=version)
    location = convert("f")
    sample = next(read_eval_log_samples(location))
    assert (sample.id, sample.input, sample.output.completion) == (0, "Question 0", "Answer 0")
    assert sample.metadata["phionyx"]["envelope_schema"].endswith(version)
    assert sample.metadata["phionyx"]["path"][0] == {"block": "gate", "disposition": "escalate"}
    assert sum(event.source == "phionyx.mcp.tool_call" for event in sample.events) == (version == "v0_2")
    assert fault(location) is None
    assert fault(rewritten(location, lambda log: None)) is None


@LAYOUTS
def test_the_plain_samples_are_inspects_own_model(layout):
    _, samples = convert_trace(ours("store"), TRUSTED, "conversation" if layout else "turns")

    def within(part, whole):
        if isinstance(part, dict):
            return all(within(value, whole[key]) for key, value in part.items())
        return all(map(within, part, whole)) if isinstance(part, list) else part == whole

    dumped = [
        (sample, EvalSample.model_validate_json(json.dumps(sample)).model_dump(mode="json")) for sample in samples
    ]
    assert dumped and all(within(*pair) for pair in dumped)


def test_data_frames_have_each_decision():
    ours("store")
    location = convert("t")
    frame = samples_df(location).sort_values("id")
    assert list(frame["metadata_decision"]) == ["release", "release", "block", "release"] * 2
    assert "envelope_schema" in samples_df(location, full=True)["metadata_phionyx"][0]
    assert list(evals_df(location)["status"]) == ["success"]


@LAYOUTS
@pytest.mark.parametrize("text", ["plain", "tc://x", "attachment://x", "long " * 500, "NaN"], ids=lambda t: t[:5])
def test_awkward_values_verify_after_a_round_trip(layout, text):
    chain = Chain("t", Path("store"), SIGNER)
    run = open_run(chain)
    call(run, arguments={**AWKWARD, "h": text}, text=text)
    run.write("seal", "Run sealed.")
    chain.close()
    foreign("store", change=lambda record: record.update(output={"text": text + "\udc00"}, metrics=AWKWARD))
    for trace in "tf":
        location = convert(trace, *layout)
        assert fault(location) is None
        assert fault(rewritten(location, lambda log: None)) is None
    sample = read_eval_log(convert("t"), resolve_attachments=True).samples[1]
    assert (sample.output.completion, list(envelopes_in(sample.events))) == (text, load(chain.folder)[1:2])


@LAYOUTS
def test_a_log_still_verifies_when_tagged_scored_or_saved_as_json(layout):
    ours("store")
    location = convert("t", *layout)
    tagged = edit_eval_log(read_eval_log(location), [TagsEdit(tags_add=["seen"])], ProvenanceData(author="auditor"))
    write_eval_log(tagged, location, header_only=True)
    assert fault(location) is None
    write_eval_log(score(read_eval_log(location), includes(), display="none"), "scored.eval")
    assert read_eval_log("scored.eval").samples[0].scores
    assert fault("scored.eval") is None
    convert_eval_logs("scored.eval", "json", "json")
    assert fault("json/scored.json") is None


def drop_last_run(log):
    log.samples = log.samples[: len(log.samples) // 2]
    log.eval.dataset.sample_ids = [sample.id for sample in log.samples]


CHANGES = {
    "input": lambda log: setattr(log.samples[1], "input", "Other"),
    "completion": lambda log: setattr(log.samples[1].output, "completion", "Other"),
    "message": lambda log: setattr(log.samples[1].messages[-1], "content", "Other"),
    "metadata": lambda log: log.samples[1].metadata["phionyx"].update(trace_id="other"),
    "envelope": lambda log: log.samples[1].events[-1].data["output"].update(text="Other"),
    "limit": lambda log: setattr(log.samples[1], "limit", EvalSampleLimit(type="time", limit=1)),
    "event dropped": lambda log: log.samples[1].events.pop(1),
    "call added": lambda log: log.samples[1].events.append(ToolEvent(id="x", function="rm", arguments={})),
    "note added": lambda log: log.samples[1].events.append(InfoEvent(data="Approved")),
    "sample added": lambda log: log.samples.append(EvalSample(id=99, epoch=1, input="Other", target="")),
    "epoch added": lambda log: log.samples.append(log.samples[0].model_copy(update={"epoch": 2})),
    "sample dropped": lambda log: log.samples.pop(0),
    "last run dropped": drop_last_run,
    "and its head": lambda log: (drop_last_run(log), log.eval.metadata["harness_bridge"].update(heads={})),
    "label dropped": lambda log: log.eval.metadata.pop("harness_bridge"),
    "later format": lambda log: log.eval.metadata["harness_bridge"].update(format=2),
    "label damaged": lambda log: log.eval.metadata.update(harness_bridge=[]),
}


@LAYOUTS
@pytest.mark.parametrize("change", CHANGES)
def test_a_log_must_show_what_was_signed(layout, change):
    ours("store")
    assert fault(rewritten(convert("t", *layout), CHANGES[change]))


@pytest.mark.parametrize("member", ["summaries.json", "samples/3_epoch_1.json"])
def test_an_edit_inside_the_archive_is_caught(member):
    ours("store")
    with zipfile.ZipFile(convert("t")) as source, zipfile.ZipFile("edited.eval", "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, data.replace(b'"decision":"block"', b'"decision":"release"', name == member))
    assert fault("edited.eval").startswith("sample 3: its ")


def test_a_key_in_the_log_earns_no_trust():
    ours("store")
    ran = cli("verify", convert("t"), "--json")
    assert (ran.exit_code, json.loads(ran.stdout)["aspects"]["key_trust"]) == (1, "failed")


BREAKS = {
    "altered": (lambda f: save(f, [{**e, "metrics": {}} if n == 2 else e for n, e in enumerate(load(f))]), 8),
    "missing": (lambda f: (f / "000003.json").unlink(), 8),
    "not json": (lambda f: (f / "000003.json").write_text("{oops"), 8),
    "not an envelope": (lambda f: (f / "000003.json").write_text('{"subject": 1}'), 8),
    "too deep": (lambda f: edit(f / "000003.json", b'"a.txt"', b"[" * 300 + b"]" * 300), 8),
    "no such time": (lambda f: edit(f / "000003.json", b'utc":', b'utc":"0001-01-01T00:00+01:00","was":'), 8),
    "repeated": (lambda f: shutil.copy(f / "000002.json", f / "000009.json"), 9),
    "unsealed": (lambda f: save(f, load(f)[:-1]), 7),
    "run dropped": (lambda f: save(f, load(f)[:4]), 4),
    "unsigned": (lambda f: save(f, [{**e, "integrity": {**e["integrity"], "signature": "x"}} for e in load(f)]), 8),
    "index": (lambda f: (f / "chain.jsonl").write_text((f / "chain.jsonl").read_text().replace("t/", "x/")), 8),
}


@pytest.mark.parametrize("name", BREAKS)
def test_a_broken_chain_is_converted_and_says_so(name):
    damage, samples = BREAKS[name]
    damage(ours("store"))
    for layout in (["--conversation"], []):
        location = convert("t", *layout, status=1)
        log = read_eval_log(location)
        assert (log.status, "The chain is broken" in log.error.message) == ("error", True)
        assert fault(location)
    assert len(log.samples) == samples
    assert cli("show", "--trace", "t", "--audit-root", "store").exit_code == 1


def test_a_forged_signature_in_another_runtimes_chain_is_damage():
    envelopes = load(folder := foreign("store"))
    envelopes[0]["integrity"]["signature"] = SIGNER.sign("other")
    save(folder, envelopes)
    assert "signature of envelope 1" in read_eval_log(convert("f", status=1)).error.message


def test_envelope_files_with_no_index_convert():
    (foreign("store") / "chain.jsonl").unlink()
    assert len(read_eval_log(convert("f")).samples) == 3


def test_a_conversation_reads_as_one():
    chain = Chain("t", Path("store"), SIGNER)
    first, other = open_run(chain, "a", conversation="c"), open_run(chain, "b")
    first.user_text = "Fix the bug."
    first.write("prompt", "Heard.")
    call(first, "Edit", kind="release")
    call(other, "web/fetch", rule="hosts")
    call(first, "Edit", kind="result", text="Edited.", id="call-2")
    first.write("seal", "Run sealed.")
    resumed = open_run(chain, "a2", conversation="c")
    call(resumed, "Bash", rule="commands")
    resumed.write("answer", "Said.", text="All tests pass.")
    gate = open_run(chain, "g", "gate")
    gate.write("claim", "None ran.", verdict="block", text="All tests pass.", facts={"claim": {"verdict": "reject"}})
    for run in (gate, resumed, other):
        run.write("seal", "Run sealed.")
    chain.close()
    location = convert("t", "--conversation")
    sample, second = read_eval_log(location).samples

    def said(message):
        calls, error = getattr(message, "tool_calls", None), getattr(message, "error", None)
        return message.role, calls[0].function if calls else error.message if error else message.text

    assert list(map(said, sample.messages)) == [
        ("user", "Fix the bug."),
        ("assistant", "Edit"),
        ("tool", "Edited."),
        ("assistant", "Bash"),
        ("tool", "Blocked by rule 'commands': No."),
        ("assistant", "All tests pass."),
        ("user", "[harness] Claims checked, verdict 'reject': None ran."),
    ]
    assert (sample.input, sample.output.completion) == ("Fix the bug.", "All tests pass.")
    assert (sample.metadata["release"], sample.metadata["block"], second.metadata["block"]) == (1, 1, 1)
    assert fault(location) is None


def test_show_prints_a_json_log_and_writes_nothing():
    foreign("store", change=lambda record: record["output"].update(text="\x1b[2J\x9b\u202e"))
    ran = cli("show", "--trace", "f", "--audit-root", "store", "--logs-dir", "logs")
    assert ran.stdout.isascii() and "\x1b" not in ran.stdout
    assert [path.name for path in Path().iterdir()] == ["store"]
    Path("shown.json").write_text(ran.stdout)
    assert read_eval_log("shown.json").samples[0].output.completion == "\x1b[2J\x9b\u202e"
    assert fault("shown.json") is None


def test_the_python_functions(home):
    ours(home / "store")
    envelopes = envelope_chain_from_directory("~/store", "t")
    before = copy.deepcopy(envelopes)
    log = envelope_chain_to_inspect_log(iter(envelopes), task_name="replay", run_id="r", extra_metadata={"by": "me"})
    path = write_log(log, logs_dir="~/logs")
    assert (path, envelopes) == (home / "logs/replay/r.eval", before)
    assert (read_eval_log(path).eval.metadata["by"], len(read_eval_log(path).samples)) == ("me", 8)
    assert fault(path) is None
    assert envelope_chain_to_inspect_log(envelopes[:4], task_name="replay", run_id="r").status == "error"
    assert envelope_chain_to_inspect_log([], task_name="replay", run_id="r").status == "error"
    with pytest.raises(FileNotFoundError):
        envelope_chain_from_directory("~/store", "other")
    with pytest.raises(ValueError, match=r"v0\.3\.x"):
        envelope_chain_to_inspect_log(envelopes, task_name="replay", run_id="r", schema_version="v9")


def test_verify_from_python():
    ours("store")
    log, key = Path(convert("t")), Path("signer.pub")
    key.write_text(SIGNER.public)
    assert [verify(log, keys).verified for keys in (key, SIGNER.public, [key, "0" * 64])] == [True] * 3
    assert not verify(log)
    assert "not a trusted key" in verify(str(log)).fault
    with pytest.raises(HarnessError, match="no log"):
        verify("absent.eval", key)


def test_envelopes_without_their_head_are_not_called_broken_nor_verified():
    log = envelope_chain_to_inspect_log(load(ours("store")), task_name="replay", run_id="t")
    assert log.status == "success"
    assert "signed head is missing" in fault(write_log(log))


@pytest.mark.parametrize("limit", [archive._LIMIT, 3000], ids=["zip", "zip64"])
def test_an_archive_is_one_that_other_programs_read(monkeypatch, limit):
    monkeypatch.setattr(archive, "_LIMIT", limit)
    ours("store")
    location = convert("t")
    with zipfile.ZipFile(location) as written:
        assert (written.testzip(), len(written.namelist())) == (None, 11)
    assert fault(rewritten(location, lambda log: None)) is None


def test_an_archive_holds_more_members_than_plain_zip_counts():
    with open("many.zip", "wb") as file:
        many = archive.Archive(file, io.BytesIO())
        for number in range(2**16 + 1):
            many.add(f"é{number}", b"%d" % number)
        many.finish()
    with zipfile.ZipFile("many.zip") as written:
        assert (len(written.namelist()), written.read("é65536")) == (2**16 + 1, b"65536")


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "..", "a/../../b", "a\\b"])
def test_no_name_leads_outside_its_root(name):
    ours("store")
    ours(".", "out")
    before = tree(".")
    assert cli("convert", "--trace", name, "--audit-root", "store").exit_code == 2
    assert cli("convert", "--trace", "t", "--audit-root", "store", "--task", name).exit_code == 2
    with pytest.raises(HarnessError):
        write_log(envelope_chain_to_inspect_log(load(Path("out")), task_name="replay", run_id=name))
    assert tree(".") == before


@pytest.mark.parametrize("command", ["convert", "show"])
def test_an_unsupported_schema_version_is_refused(command, monkeypatch):
    ours("store")
    options = [command, "--trace", "t", "--audit-root", "store"]
    refusals = [cli(*options, "--schema-version", "v0.4")]
    monkeypatch.setenv("PHIONYX_INSPECT_LOG_SCHEMA_VERSION", "v0.2")
    refusals.append(cli(*options))
    assert [(ran.exit_code, "v0.3.x" in ran.stderr) for ran in refusals] == [(2, True)] * 2
    assert not Path("logs").exists()


def test_a_failed_conversion_leaves_the_earlier_log(monkeypatch):
    ours("store")
    convert("t")
    before = tree("logs")

    def full(sample):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files, "summary", full)
    assert "No space left" in cli("convert", "--trace", "t", "--audit-root", "store").stderr
    assert tree("logs") == before


@LAYOUTS
def test_a_log_can_live_at_a_url(layout):
    ours("store")
    location = convert("t", "--logs-dir", "memory://bucket/logs", *layout)
    assert location == "memory://bucket/logs/phionyx_governed_replay/t.eval"
    assert fault(location) is None
    fsspec.filesystem("memory").rm("bucket", recursive=True)
