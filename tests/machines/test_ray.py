"""The Ray recipe on two nodes with separate homes, one of which is killed in the middle of a tool call."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.machines.fleet import ERRANDS, MODEL, machine, sent, task_args
from tests.support import ROOT, harness

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
ON_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",  # Otherwise Ray reports that reports are off.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Otherwise it swaps 127.0.0.1 for the address that reaches 8.8.8.8.
}


@pytest.fixture
def start_node(bucket, tmp_path, monkeypatch):
    for name, value in ON_LOOPBACK.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("RAY_worker_niceness", "0")  # At Ray's 15, workers starve on a busy machine.
    cluster_utils = pytest.importorskip("ray.cluster_utils", reason="needs Ray: pip install '.[ray]'")
    cluster = cluster_utils.Cluster(enable_token_auth=False)

    def start(name, **options):
        with machine(tmp_path / name):
            # Without this file, the head asks three clouds' metadata services where it is, even with usage stats off.
            (tmp_path / name / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
            node = cluster.add_node(node_ip_address="127.0.0.1", include_dashboard=False, num_cpus=1, **options)
        monkeypatch.setenv("RAY_ADDRESS", cluster.address)
        return node

    yield start
    cluster.shutdown()


def pull_the_plug(node):
    (raylet,) = (psutil.Process(each.process.pid) for each in node.all_processes["raylet"])
    for process in [raylet, *raylet.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_a_worker_is_killed_part_way(start_node, bucket, tmp_path):
    start_node("head")
    victim = start_node("victim")
    log, policy = f"{bucket}/run.eval", task_args(tmp_path)["policy"]
    options = ["--model", MODEL, "--policy", policy, "--shards", "6"]
    (tmp_path / "victim/doomed").touch()
    with subprocess.Popen([sys.executable, ROOT / "tasks/ray_shards.py", ERRANDS, log, *options]) as driver:
        try:
            while not (tmp_path / "victim/stuck").exists():
                assert driver.poll() is None, "the run ended before the second node got stuck"
                time.sleep(0.2)
            pull_the_plug(victim)
            assert driver.wait() == 0
        finally:
            driver.kill()

    ran = harness("verify", log, "--key", "keys")
    assert ran.returncode == 0, ran.stdout
    assert "Merged from 6 shards, signed by 2 keys." in ran.stdout
    by_machine = sent(tmp_path)
    assert sorted(by_machine["head"] + by_machine["victim"]) == [f"friend{number}" for number in range(1, 7)]
    attempts = [read_eval_log(each, header_only=True).status for each in list_eval_logs(f"{bucket}/run.shards")]
    assert sorted(attempts) == ["started", *["success"] * 6]

    # The dead worker's own store shows the call that it had released.
    with machine(tmp_path / "victim"):
        ran = harness("verify", "--trace", "latest")
    assert ran.returncode == 1
    assert "has no seal after its 2 envelopes" in ran.stdout
