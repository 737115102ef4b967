"""One eval on three machines, each with a home and a key of its own."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from inspect_ai import eval_retry, score
from inspect_ai.log import merge_eval_log_shards, read_eval_log, write_eval_log
from inspect_ai.scorer import match

from harness.evals.logs import read_samples
from harness.evals.verify import verify_log
from harness.evidence.keys import export, trusted_keys
from harness.tasks.governed import governed
from tests.machines.fleet import as_options, environment, machine, run_shard, sent, task_args
from tests.support import ROOT, command, harness

pytestmark = pytest.mark.xdist_group("shards")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, session_home):
    folder = tmp_path_factory.mktemp("fleet")
    arguments = task_args(folder)
    logs = [run_shard(folder, folder / "run.shards", at, arguments, limit=(2 * at, 2 * at + 2)) for at in range(3)]
    return SimpleNamespace(folder=folder, arguments=arguments, logs=logs, keys=trusted_keys([str(folder / "keys")]))


def merged(fleet, without=None, **options):
    shutil.copytree(fleet.folder / "run.shards", "run.shards", dirs_exist_ok=True)
    if without is not None:
        shutil.rmtree(f"run.shards/{without}")
    return merge_eval_log_shards("run.eval", governed(**fleet.arguments), **options).log.location


def edited(location, edit):
    log = read_eval_log(location)
    edit(log)
    write_eval_log(log, "edited.eval")
    return "edited.eval"


def test_each_worker_enforces_the_policy_and_signs_with_its_own_key(fleet):
    assert sent(fleet.folder) == {f"worker{at}": [f"friend{2 * at + 1}", f"friend{2 * at + 2}"] for at in range(3)}
    assert len(fleet.keys) == 3


def test_the_commands_merge_and_verify_with_public_keys_alone(fleet):
    shutil.copytree(fleet.folder / "run.shards", "run.shards")
    options = ["--task", "harness/governed", *as_options(fleet.arguments), "--delete-shards"]
    ran = command("inspect", "log", "merge-shards", "run.eval", *options)
    assert ran.returncode == 0, ran.stderr
    ran = harness("verify", "run.eval", "--key", fleet.folder / "keys", "--json")
    assert ran.returncode == 0, ran.stdout
    assert json.loads(ran.stdout)["notes"] == ["Merged from 3 shards, signed by 3 keys."]


def test_a_log_is_read_whole_in_any_size_of_batch(fleet, monkeypatch):
    location = merged(fleet)
    for size in (1, 60_000, 10**9):
        monkeypatch.setattr("harness.evals.logs._BATCH_BYTES", size)
        assert [sample.id for sample in read_samples(location)] == [1, 2, 3, 4, 5, 6]


def test_a_missing_key_is_named(fleet):
    location = merged(fleet)
    for key in fleet.keys:
        report = verify_log(location, fleet.keys - {key})
        assert f"signed by {key}, which is not a trusted key" in report.fault


@pytest.mark.parametrize("without", range(3))
@pytest.mark.parametrize(
    ("selection", "named"),
    [({}, "hold 4 of 6 samples"), ({"sample_count": 6}, "hold 4 of 6"), ({"sample_ids": range(1, 7)}, "2 of 6 are")],
)
def test_a_missing_shard_is_noticed(fleet, without, selection, named):
    assert named in verify_log(merged(fleet, without, allow_incomplete=True, **selection), fleet.keys).fault


def drop(log, *ids):
    log.samples = [sample for sample in log.samples if sample.id not in ids]
    log.eval.dataset.sample_ids = [sample.id for sample in log.samples]
    log.eval.dataset.samples = len(log.samples)


def drop_shard(log):
    drop(log, 5, 6)
    log.eval.shards.ledger.pop()


def drop_and_deny_the_merge(log):
    drop(log, 5, 6)
    log.eval.shards = None


def drop_and_choose(log, *ids):
    drop(log, *ids)
    log.eval.shards.selection = "ids"


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (drop_shard, "a shard is missing: the 2 here hold 4 of 6 samples"),
        (drop_and_deny_the_merge, "comes from another eval"),
        (lambda log: drop_and_choose(log, 5, 6), "a shard is missing: the header lists 3, and 2 are here"),
        (lambda log: drop_and_choose(log, 6), "2 were planned, and 1 are here"),
        (lambda log: log.samples[3].messages.pop(), "sample 4 (epoch 1)"),
    ],
)
def test_an_edit_after_the_merge_is_caught(fleet, edit, named):
    assert named in verify_log(edited(merged(fleet), edit), fleet.keys).fault


def test_a_log_of_part_of_the_data_set_says_so(fleet):
    report = verify_log(fleet.logs[1].location, fleet.keys)
    assert (report.fault, report.notes) == (None, ["The log covers 2 of the data set's 6 samples."])
    report = verify_log(merged(fleet, without=2, sample_count=4), fleet.keys)
    assert report.fault is None
    assert "covers 4 of the data set's 6 samples, chosen at the merge. Nobody signed that choice." in report.notes[-1]


def test_a_merged_log_can_be_rescored_and_converted(fleet):
    log = score(read_eval_log(merged(fleet)), match(), model="scripted/literal", action="append", display="none")
    for name in ("rescored.eval", "rescored.json"):
        write_eval_log(log, name)
        assert verify_log(name, fleet.keys).fault is None


def test_a_lost_shard_can_be_run_again_elsewhere(fleet, tmp_path):
    merged(fleet, without=1, allow_incomplete=True)
    run_shard(tmp_path, "run.shards", 1, fleet.arguments, limit=(2, 4))
    merge_eval_log_shards("run.eval", governed(**fleet.arguments))
    assert verify_log("run.eval", fleet.keys | trusted_keys(["keys"])).fault is None


def test_eval_retry_can_finish_a_merged_log(fleet, tmp_path):
    location = merged(fleet, without=1, allow_incomplete=True)
    with machine(tmp_path / "finisher"):
        (log,) = eval_retry(location, log_dir="retried")
        export(Path("keys"))
    keys = fleet.keys | trusted_keys(["keys"])
    assert sent(tmp_path) == {"finisher": ["friend3", "friend4"]}
    assert verify_log(log.location, keys).fault is None

    def swap_in_the_lost_shards(log):
        log.samples[2] = read_eval_log(fleet.logs[1].location).samples[0]

    assert "comes from another eval" in verify_log(edited(log.location, swap_in_the_lost_shards), keys).fault


def test_shards_with_epochs(tmp_path):
    arguments = task_args(tmp_path)
    for at, ids in enumerate([[1, 3, 5], [2, 4, 6]]):
        run_shard(tmp_path, "run.shards", at, arguments, sample_id=ids, epochs=2)
    task = governed(**arguments)
    task.epochs = 2
    merge_eval_log_shards("run.eval", task)
    assert verify_log("run.eval", trusted_keys(["keys"])).fault is None

    def drop_an_epoch(log):
        log.samples, log.eval.config.epochs = [sample for sample in log.samples if sample.epoch == 1], 1

    assert "a sample is missing" in verify_log(edited("run.eval", drop_an_epoch), trusted_keys(["keys"])).fault


def test_shards_under_different_policies_do_not_merge(fleet, tmp_path):
    """The file's name is the same, so only its content tells them apart."""
    arguments = task_args(tmp_path)
    run_shard(tmp_path, "run.shards", 0, arguments, limit=3)
    Path(arguments["policy"]).write_text("version: 1")
    run_shard(tmp_path, "run.shards", 1, arguments, limit=(3, 6))
    with pytest.raises(Exception, match="differ in their task identifier"):
        merge_eval_log_shards("run.eval", governed(**arguments))


@pytest.mark.parametrize("name", ["samples/extra.json", "samples/1_epoch_01.json", "samples/7_epoch_1.json"])
def test_a_member_slipped_into_the_archive_is_caught(fleet, name):
    with zipfile.ZipFile(merged(fleet), "a") as archive:
        archive.writestr(name, archive.read("samples/1_epoch_1.json").replace(b"friend1", b"forged"))
    assert len(read_eval_log("run.eval").samples) == 7
    assert name in verify_log("run.eval", fleet.keys).fault


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_commands_in_the_docs(tmp_path):
    workers, merger = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/many-machines.md").read_text("utf-8"), re.DOTALL)[:2]
    said = ""
    for at, lines in enumerate([*workers.split("\n\n"), merger]):
        for line in (line for line in lines.splitlines() if not line.startswith("#")):
            ran = command(*line.split(), env=environment(tmp_path / f"machine{at}"))
            assert ran.returncode == 0, ran.stdout + ran.stderr
            said += ran.stdout
    assert "Merged from 2 shards, signed by 2 keys.\nVerified" in said
