import errno
import json
import os
import subprocess
import sys

import pytest

from harness.errors import ConfigError, StoreError
from harness.evidence import store
from harness.evidence.store import Chain, read_chain
from harness.evidence.verify import verify_trace
from tests import peers
from tests.evidence.chains import SIGNER, TRUSTED, call, load, open_run, ours, save
from tests.support import ROOT

WRITER = """
import sys
from pathlib import Path
from harness.evidence.keys import Signer
from harness.evidence.run import Run
from harness.evidence.store import Chain
chain = Chain("t", Path(sys.argv[1]), Signer(bytes(range(32))))
run = Run(chain, sys.argv[2], "test", "policy")
print(flush=True)
sys.stdin.read()
for kind in ["open", *["note"] * 198, "seal"]:
    run.write(kind, "A record.")
chain.close()
"""


def test_four_processes_write_one_chain(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, str(n)], **pipes) for n in range(4)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    report = verify_trace(tmp_path, "t", TRUSTED)
    assert (report.fault, report.envelopes, report.notes) == (None, 800, [])
    assert peers.phionyx_verify("t", tmp_path, SIGNER.public).returncode == 0


@pytest.mark.parametrize("cut", [1, 30, 250, 600])
def test_a_torn_index_is_mended_and_reported(tmp_path, capsys, cut):
    index = ours(tmp_path) / "chain.jsonl"
    index.write_bytes(index.read_bytes()[:-cut])
    ours(tmp_path, runs=1)
    assert [json.loads(line)["turn_index"] for line in index.read_text().splitlines()] == list(range(1, 13))
    report = verify_trace(tmp_path, "t", TRUSTED)
    assert report.verified
    assert "torn index line" in report.notes[0]
    assert "torn index line" in capsys.readouterr().err


def test_a_torn_envelope_is_set_aside(tmp_path):
    folder = ours(tmp_path)
    (folder / "000009.json").write_text('{"input": {')
    ours(tmp_path, runs=1)
    assert (folder / "000009.torn").read_text() == '{"input": {'
    assert "torn envelope 9" in verify_trace(tmp_path, "t", TRUSTED).notes[0]


def test_a_writer_mends_what_another_left_while_it_was_open(tmp_path):
    chain = Chain("t", tmp_path, SIGNER)
    run = open_run(chain)
    (chain.folder / "000002.json").touch()
    run.write("seal", "Run sealed.")
    chain.close()
    report = verify_trace(tmp_path, "t", TRUSTED)
    assert (report.fault, "torn envelope 2" in report.notes[0]) == (None, True)


def test_a_head_that_an_editor_made_longer_is_replaced_whole(tmp_path):
    head = ours(tmp_path) / "chain.head"
    head.write_text(json.dumps(json.loads(head.read_text()), indent=20))
    assert verify_trace(tmp_path, ours(tmp_path).name, TRUSTED).fault is None


def test_a_planted_file_is_not_adopted(tmp_path):
    folder = ours(tmp_path)
    (folder / "000009.json").write_bytes((folder / "000002.json").read_bytes())
    with pytest.raises(StoreError, match="doesn't belong"):
        ours(tmp_path)
    assert len(list(read_chain(tmp_path, "t"))) == 8


@pytest.mark.parametrize("keep_head", [True, False])
def test_a_later_run_does_not_hide_a_cut(tmp_path, keep_head):
    folder = ours(tmp_path)
    save(folder, load(folder)[:4])
    if not keep_head:
        (folder / "chain.head").unlink()
    ours(tmp_path, runs=3)
    assert "what followed envelope 4 is gone" in verify_trace(tmp_path, "t", TRUSTED).fault


@pytest.mark.parametrize("writes_that_fit", [0, 1])
def test_a_full_disk_leaves_no_record_of_the_refused_call(tmp_path, monkeypatch, writes_that_fit):
    chain = Chain("t", tmp_path, SIGNER)
    run, write, room = open_run(chain), store._write, [True] * writes_that_fit

    def filling(file, data):
        if room and room.pop():
            return write(file, data)
        file.write(data[:20])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space left"):
        patch.setattr(store, "_write", filling)
        call(run, "never/ran")
    call(run)
    run.write("seal", "Run sealed.")
    chain.close()
    report = verify_trace(tmp_path, "t", TRUSTED)
    assert (report.fault, report.envelopes, report.notes) == (None, 3, [])
    assert "never/ran" not in json.dumps(load(chain.folder))


def test_closing_syncs_its_own_files_and_nothing_else(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(store, "SYNC_FOR_SECONDS", 600)
    monkeypatch.setattr(store, "SYNC_EVERY_SECONDS", 600)
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.path.basename(file.name)))
    monkeypatch.setattr(os, "sync", lambda: synced.append("everything"), raising=False)
    folder = ours(tmp_path, calls=30)
    assert sorted(synced) == sorted(path.name for path in folder.glob("[!.]*"))


def test_a_live_chain_is_read_from_a_point(tmp_path):
    with open(ours(tmp_path) / "chain.jsonl", "a") as index:
        index.write('{"current_hash": "sha')
    assert [envelope["subject"]["turn_index"] for envelope in read_chain(tmp_path, "t", after=6)] == [7, 8]


@pytest.mark.parametrize("trace", ["../out", "/tmp/out", "..", "a/b", "a\\b", ""])
def test_a_trace_id_stays_under_its_root(tmp_path, trace):
    with pytest.raises(ConfigError):
        Chain(trace, tmp_path / "root", SIGNER)
    assert not list(tmp_path.iterdir())
