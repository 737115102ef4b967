"""`harness serve` as a process: its output, its end, and a disk that fails it."""

import json
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.gateway.crashes import HELLO, crash
from tests.gateway.rig import HARNESS, SECRET, puppet, records, report, said, serve_arguments, spawned
from tests.support import command

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(sys.platform == "win32", reason="needs sh and POSIX signals")]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_requests_piped_from_a_shell_are_answered_and_only_json_rpc_comes_out():
    requests = [("initialize", HELLO), ("tools/call", {"name": "echo", "arguments": {"text": "hi"}})]
    lines = [{"jsonrpc": "2.0", "id": id, "method": each[0], "params": each[1]} for id, each in enumerate(requests)]
    noisy = puppet(noisy=True)
    noisy = {"command": "sh", "args": ["-c", 'echo starting; exec "$@"', "sh", noisy["command"], *noisy["args"]]}
    patient = "import harness.cli, harness.gateway.stream as it; it._DRAIN_SECONDS = 60; harness.cli.main()"
    arguments = serve_arguments({"a": noisy, "b": {"command": "no-such"}})
    ran = command("python", "-c", patient, *arguments, input="\n".join(map(json.dumps, lines)))
    replies = {reply["id"]: reply["result"] for reply in map(json.loads, ran.stdout.splitlines())}
    assert (ran.returncode, sorted(replies), said(replies[1])) == (0, [0, 1], "hi")
    assert report().verified


async def test_what_a_server_logs_is_passed_on_without_its_secrets():
    server = puppet()
    script = f'echo "token is $DB_TOKEN" >&2; printf {SECRET[:9]} >&2; "$@"; printf "{SECRET[9:]} at the end" >&2'
    args, env = ["-c", script, "sh", server["command"], *server["args"]], {"DB_TOKEN": "plain-words-1234"}
    async with spawned([HARNESS, *serve_arguments({"a": {"command": "sh", "args": args, "env": env}})]) as wire:
        assert said(await wire.call("echo", text="hi")) == "hi"
    first, last = Path("stderr").read_text().splitlines()
    assert first == "token is [REDACTED:server-credential]"
    assert re.fullmatch(r"\[REDACTED:[\w-]+\] at the end", last)


@pytest.mark.parametrize("end", ["input closes", signal.SIGTERM])
async def test_no_descendant_outlives_the_gateway_and_the_chain_is_sealed(end):
    server = puppet(stubborn=True)
    script = 'trap "" TERM; sleep 100 & "$@"; wait'
    wrapped = {"command": "sh", "args": ["-c", script, "sh", server["command"], *server["args"]]}
    async with spawned([HARNESS, *serve_arguments({"a": wrapped})]) as wire:
        stalled = {"name": "progress", "arguments": {"steps": 1, "then": "stall"}}
        await wire.start("tools/call", stalled, {"progressToken": 1})
        await wire.heard("progress")
        family = psutil.Process(wire.process.pid).children(recursive=True)
        if end == signal.SIGTERM:
            wire.process.terminate()
            await wire.process.wait()
    assert (len(family), wire.process.returncode) == (3, 0)
    assert not any(map(alive, family))
    assert [each["outcome"] for each in records()] in (["cancelled"], ["unknown"])
    assert report().verified


def test_a_kill_leaves_no_effect_without_an_envelope():
    chance = random.Random(4)
    for number in range(4):
        found = crash(f"crash-{number}", chance.uniform(0, 0.1))
        assert found["effects"] > 0
        assert (found["unrecorded"], found["unsealed"], found["appended"]) == (0, 1, 1)


def on_own_disk(options):
    """A command that serves with its store on a small file system that only it can see."""
    Path("store").mkdir()
    prefix = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {options} none store && exec "$@"', "sh"]
    if subprocess.run(["env", *prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs a private mount namespace")
    return [*prefix, "env", "PHIONYX_MCP_AUDIT_ROOT=store", HARNESS, *serve_arguments({"a": puppet()})]


async def test_a_full_disk_stops_calls_with_the_cause():
    async with spawned(on_own_disk("size=64k")) as wire:
        told = [said(await wire.call("append", path="effects", line=number)) for number in range(20)]
    done = told.count("written")
    assert done > 0
    assert all("No space left" in each for each in told[done:])
    # The disk may have filled between one call's release and its result.
    assert len(Path("effects").read_text().split()) - done in (0, 1)


def test_a_read_only_store_stops_the_gateway_with_the_cause():
    ran = subprocess.run(on_own_disk("ro"), input="", capture_output=True, text=True)
    assert ran.returncode
    assert "Read-only file system" in ran.stderr
    assert "Traceback" not in ran.stderr
