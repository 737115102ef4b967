"""Logs on S3: a server on loopback, with dummy credentials."""

import json
import logging

import fsspec
import pytest
from inspect_ai.log import merge_eval_log_shards

from harness.errors import ConfigError
from harness.evals.verify import verify_log
from harness.evidence.keys import trusted_keys
from harness.tasks.governed import governed
from tests.machines.fleet import run_shard, task_args
from tests.support import harness


@pytest.fixture
def log(bucket, tmp_path):
    arguments = task_args(tmp_path)
    for at in range(2):
        run_shard(tmp_path, f"{bucket}/run.shards", at, arguments, limit=(3 * at, 3 * at + 3))
    return merge_eval_log_shards(f"{bucket}/run.eval", governed(**arguments)).log.location


def test_run_merge_verify_and_report(log, caplog):
    caplog.set_level(logging.INFO, "werkzeug")
    ran = harness("verify", log, "--key", "keys")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Merged from 2 shards, signed by 2 keys." in ran.stdout
    ran = harness("report", log, "--key", "keys", "--json")
    assert ran.returncode == 0, ran.stderr
    (run,) = next(each["rows"] for each in json.loads(ran.stdout)["sections"] if each["title"] == "Runs")
    assert (run["source"], run["samples"], run["evidence"]) == (log, 6, "verified")
    downloads = [record for record in caplog.records if "GET" in record.getMessage()]
    assert len(downloads) == 2


def test_a_log_cut_short_in_the_bucket_does_not_verify(log):
    system, path = fsspec.core.url_to_fs(log)
    system.pipe_file(path, system.cat_file(path)[:-100])
    assert "damaged" in verify_log(log, trusted_keys(["keys"])).fault


@pytest.mark.parametrize("absent", ["/absent.eval", "-absent/run.eval"])
def test_a_missing_log_or_bucket_is_a_wrong_call(bucket, absent):
    with pytest.raises(ConfigError, match="There is no log at s3://"):
        verify_log(bucket + absent, set())


def test_having_no_credentials_is_not_taken_for_tampering(bucket, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    ran = harness("verify", f"{bucket}/run.eval")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "Unable to locate credentials" in ran.stderr
