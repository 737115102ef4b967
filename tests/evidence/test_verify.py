import copy
import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.evidence.envelope import content_hash
from harness.evidence.keys import Signer
from harness.evidence.store import Chain
from harness.evidence.verify import Report, verify_trace
from tests import peers
from tests.evidence.chains import SIGNER, TRUSTED, call, cli, dump, edit, foreign, load, open_run, ours, save

AWKWARD = {"a": 5.0, "b": -0.0, "c": 2e-7, "d": 3e20, "e": "\ud800 \x7f é 😀", "f": 10**30, "g": float("nan")}


def check(folder, trusted=TRUSTED):
    return verify_trace(folder.parent, folder.name, trusted)


def statuses(report):
    return " ".join(report.aspects.values())


def rehash(envelopes):
    """Make every hash right again, which takes no key."""
    previous, last = "sha256:" + "0" * 64, {}
    for turn, envelope in enumerate(envelopes, 1):
        own = envelope["path"][-1]
        own["seq"], own["after"] = last.get(own["run"], (1, None))
        envelope["subject"]["turn_index"], envelope["integrity"]["previous"] = turn, previous
        previous = envelope["integrity"]["current"] = content_hash(envelope)
        last[own["run"]] = (own["seq"] + 1, previous)
        if "mcp_tool_audit" in envelope:
            envelope["mcp_tool_audit"]["signed_envelope_ref"] = f"envelope://{previous}"


def places(value):
    """Each container in `value`, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    """Two runs that interleave, and a third after them."""
    chain = Chain("t", tmp_path_factory.mktemp("sealed"), SIGNER)
    runs = [open_run(chain, "a"), open_run(chain, "b")]
    for run in runs * 2:
        call(run, arguments={"signed_envelope_ref": None, "integrity": {}, **AWKWARD})
    for run in runs:
        run.write("seal", "Run sealed.")
    chain.close()
    return ours(chain.folder.parent, runs=1)


def test_a_sealed_chain_verifies_here_and_for_phionyx(sealed):
    assert statuses(check(sealed)) == "passed passed passed passed not_checked"
    assert peers.phionyx_verify("t", sealed.parent, SIGNER.public).returncode == 0


@settings(max_examples=400, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_change_to_a_sealed_chain_is_caught(sealed, tmp_path, data):
    original = load(sealed)
    envelopes, spot = copy.deepcopy(original), st.integers(0, len(original) - 1)
    change = data.draw(st.sampled_from(["set", "set", "delete", "add", "drop", "cut", "move", "repeat"]))
    if change in ("set", "delete", "add"):
        holder, key = data.draw(st.sampled_from(list(places(envelopes[data.draw(spot)]))))
        value = data.draw(st.sampled_from([None, True, False, 0, 1, 1.0, 0.0, -0.0, "", "seal", [], {}]) | st.text())
        if change == "set":
            holder[key] = value
        elif change == "delete":
            del holder[key]
        elif isinstance(holder, dict):
            holder["extra"] = value
        else:
            holder.insert(key, value)
    elif change == "drop":
        del envelopes[(start := data.draw(spot)) : start + data.draw(st.integers(1, 6))]
    elif change == "cut":
        del envelopes[data.draw(spot) :]
    else:
        taken = envelopes.pop(data.draw(spot)) if change == "move" else copy.deepcopy(envelopes[data.draw(spot)])
        envelopes.insert(data.draw(spot), taken)
    folder = shutil.copytree(sealed, tmp_path / "t", dirs_exist_ok=True)
    if change in ("set", "delete", "add"):
        save(folder, original)
        for turn, envelope in enumerate(envelopes, 1):
            (folder / f"{turn:06d}.json").write_bytes(dump(envelope))
    else:
        if data.draw(st.booleans()):
            rehash(envelopes)
        save(folder, envelopes, renumber=True)
    assert check(folder).verified == (dump(envelopes) == dump(original))


def test_no_byte_of_an_envelope_can_change(tmp_path):
    path = ours(tmp_path, runs=1, calls=1) / "000002.json"
    data = path.read_bytes()
    for at in range(len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        assert not check(path.parent).verified, data[: at + 1]


@pytest.mark.parametrize("head", ["kept", "deleted", "renumbered"])
def test_a_whole_run_dropped_from_the_end_is_caught(tmp_path, head):
    folder = ours(tmp_path)
    save(folder, load(folder)[:4])
    if head == "deleted":
        (folder / "chain.head").unlink()
    elif head == "renumbered":
        edit(folder / "chain.head", b'"turn_index":8', b'"turn_index":4')
    assert statuses(check(folder)) == "passed passed passed failed not_checked"


def test_a_run_that_crashed_cannot_be_dropped_from_the_end(tmp_path):
    folder, chain = ours(tmp_path, runs=1), Chain("t", tmp_path, SIGNER)
    call(open_run(chain), "bank/pay", kind="release")
    chain.close()
    save(folder, load(folder)[:4])
    assert "cut short at envelope 4" in check(folder).fault


def test_only_the_audits_own_reference_is_left_out_of_the_hash(tmp_path):
    chain = Chain("t", tmp_path, SIGNER)
    seal = open_run(chain).write("seal", "Run sealed.", facts={"signed_envelope_ref": None})
    chain.close()
    ref = f'"signed_envelope_ref":"envelope://{seal["integrity"]["current"]}"'
    edit(chain.folder / "000002.json", b'"signed_envelope_ref":null', ref.encode())
    assert "was altered" in check(chain.folder).fault


def test_an_older_copy_of_the_store_is_caught_by_a_noted_hash(tmp_path):
    shutil.copytree(ours(tmp_path / "now"), tmp_path / "then" / "t")
    noted = check(ours(tmp_path / "now")).last_hash
    options = ["verify", "--trace", "t", "--key", SIGNER.public, "--last-hash", noted, "--audit-root"]
    assert (cli(*options, "now").exit_code, cli(*options, "then").exit_code) == (0, 1)


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("000002.json", b'{"input"', b'{"output":{"text":"forged"},"input"', "'output' is given twice"),
        ("000002.json", b'"path":"a.txt"', b'"path":"b.txt","p\\u0061th":"a.txt"', "'path' is given twice"),
        ("000002.json", b'"size":5.0', b'"size":5.00000000000000000001', "would be hashed as 5.0"),
        ("000002.json", b'"gamma":0.0', b'"gamma":1e-999', "would be hashed as 0.0"),
        ("000002.json", b'"gamma":0.0', b'"gamma":1e-99999999999999999999', "out of range"),
        ("000002.json", b'"canonical_json":true', b'"canonical_json":true,"note":"approved"', "integrity block"),
        ("000002.json", b"contents", b"Contents", "envelope 2 (call call-1, files/read) was altered"),
        ("000002.json", b"{", b"[" * 100_000, "nested too deeply"),
        ("chain.jsonl", b"t/000003.json", b"../x/000003.json", "line 3 of chain.jsonl disagrees"),
        ("chain.jsonl", b'"current_hash": "sha256:', b'"current_hash": "sha256:0', "line 1 of chain.jsonl disagrees"),
        ("chain.jsonl", b'"turn_index": 2}', b'"turn_index": 5, "turn_index": 2}', "line 2 of chain.jsonl disagrees"),
        ("chain.jsonl", b'"turn_index": 2}', b'"turn_index": "2"}', "line 2 of chain.jsonl is damaged"),
        ("chain.jsonl", b": 8}\n", b":", "line 8 of chain.jsonl is torn"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_first_fault_is_named(tmp_path, file, old, new, fault):
    folder = ours(tmp_path)
    edit(folder / file, old, new)
    report = check(folder)
    assert fault in report.fault
    assert statuses(report) == "failed not_checked not_checked not_checked not_checked"


@pytest.mark.parametrize("name", ["000009.json", "000500.json", "000000.json", "2.json", "000002 copy.json"])
def test_a_file_beyond_the_index_is_caught(tmp_path, name):
    folder = ours(tmp_path)
    shutil.copy(folder / "000002.json", folder / name)
    assert not check(folder).verified


def test_a_store_that_windows_saved_again_still_verifies(tmp_path):
    folder = ours(tmp_path)
    for path in folder.glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-8-sig", newline="\r\n")
    index = folder / "chain.jsonl"
    index.write_text(index.read_text().replace("t/", "t\\\\") + "\n", encoding="utf-8-sig", newline="\r\n")
    assert check(folder).verified


def test_a_later_format_is_not_verified(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.evidence.run.FORMAT", 2)
    assert "format 2, which needs a later release" in check(ours(tmp_path)).fault


def test_one_trace_cannot_stand_in_for_another(tmp_path):
    save(tmp_path / "other", load(folder := ours(tmp_path)))
    shutil.copy(folder / "chain.head", tmp_path / "other")
    assert "signed for trace t, not other" in check(tmp_path / "other").fault


def test_a_chain_signed_again_by_a_stranger_is_whole_but_untrusted(tmp_path):
    report = check(ours(tmp_path, signer=Signer(b"x" * 32)))
    assert statuses(report) == "passed passed failed passed not_checked"
    assert "not a trusted key" in report.fault


@pytest.mark.parametrize("turn", [1, 256, 257, 700, 802])
def test_every_signature_of_a_long_chain_is_checked(tmp_path, turn):
    folder = ours(tmp_path, runs=1, calls=800)
    path = folder / f"{turn:06d}.json"
    edit(path, json.loads(path.read_text())["integrity"]["signature"].encode(), SIGNER.sign("other").encode())
    report = check(folder)
    assert report.fault.startswith(f"the signature of envelope {turn} ")
    assert statuses(report) == "passed failed not_checked passed not_checked"


def test_two_evals_in_one_trace_must_each_be_whole(tmp_path):
    chain = Chain("t", tmp_path, SIGNER)

    def sample(eval, member):
        run = open_run(chain, eval + member, cohort={"id": eval, "size": 2, "member": member, "hash": "h"})
        run.write("seal", "Run sealed.")
        return check(chain.folder).fault

    faults = [sample("first", "1"), sample("first", "2"), sample("second", "1"), sample("second", "2")]
    chain.close()
    assert [fault and fault.split(":")[0] for fault in faults] == [
        "eval first is cut short",
        None,
        "eval second is cut short",
        None,
    ]


@pytest.mark.parametrize(
    ("kind", "facts", "expected"),
    [
        ("note", {"coverage": "complete"}, "passed passed"),
        ("note", {"incomplete": "Hooks were off."}, "failed not_checked"),
        ("note", {"coverage": "not_checked"}, "passed not_checked"),
        ("gap", {"coverage": "gaps"}, "passed failed"),
    ],
)
def test_a_host_can_say_what_it_missed(tmp_path, kind, facts, expected):
    chain = Chain("t", tmp_path, SIGNER)
    open_run(chain, "beside").write("seal", "Run sealed.")
    run = open_run(chain, transcript="session.jsonl")
    run.write(kind, "Hooks were off.")
    run.write("seal", "Run sealed.", facts=facts)
    chain.close()
    report = check(chain.folder)
    assert statuses(report).endswith(expected)
    assert ("Hooks were off." in str(report.fault)) == ("failed" in expected)


@pytest.mark.parametrize("version", ["v0_1", "v0_2"])
def test_another_runtimes_chain_verifies_without_a_seal(tmp_path, version):
    report = check(foreign(tmp_path, turns=(0, 5, 3), version=version))
    assert statuses(report) == "passed passed passed not_checked not_checked"
    assert "no seal" in report.notes[0]


def test_a_chain_keeps_to_one_schema(tmp_path):
    folder = foreign(tmp_path, change=lambda record: record.update(schema=str(record["subject"]["turn_index"])))
    assert "in a chain of" in check(folder).fault


@pytest.mark.parametrize(
    ("trace", "with_key", "expected"),
    [
        ("signed", True, "passed passed passed"),
        ("signed", False, "passed not_checked failed"),
        ("unsigned", True, "passed failed not_checked"),
        ("demo", True, "passed failed not_checked"),
    ],
)
def test_phionyx_chains(trace, with_key, expected):
    key = ["--key", peers.rge("signed.pub")] if with_key else []
    ran = cli("verify", "--trace", trace, "--audit-root", peers.rge("audit"), "--json", *key)
    assert " ".join(json.loads(ran.stdout)["aspects"].values()) == f"{expected} not_checked not_checked"
    assert ran.exit_code == (1 if "failed" in expected else 0)


def test_the_verdict_names_the_trace_and_what_was_not_checked(tmp_path):
    foreign(tmp_path, "run-10")
    verdict = cli("verify", "--trace", "run-1", "--audit-root", ".", "--key", SIGNER.public).stdout.splitlines()[-1]
    assert verdict.startswith("Verified: 3 envelopes of trace run-10,")
    assert verdict.endswith("Not checked: seals, coverage.")
    assert not Report().verified


def test_a_fault_cannot_drive_the_terminal(tmp_path):
    edit(ours(tmp_path) / "000002.json", b'"call-1"', b'"\\u001b[2J\\nVerified"')
    ran = cli("verify", "--trace", "t", "--audit-root", tmp_path, "--key", SIGNER.public)
    assert "call \\x1b[2J\\nVerified" in ran.stdout.splitlines()[-1]


def test_verifying_a_trace_does_not_import_inspect(tmp_path):
    ours(tmp_path)
    command = ["-X", "importtime", "-m", "harness", "verify", "--trace", "t", "--audit-root", ".", "--key"]
    ran = subprocess.run([sys.executable, *command, SIGNER.public], capture_output=True, text=True)
    assert ran.returncode == 0
    assert "nacl" in ran.stderr
    assert "inspect_ai" not in ran.stderr
