"""Killing a gateway at a random instant, and holding its chain against what its server really did."""

import itertools
import json
import os
import subprocess
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from harness import settings
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.evidence.store import REPAIR, Chain, read_chain
from harness.governor import Governor
from harness.policy.load import load_policy
from tests.evidence.chains import verify_chain
from tests.gateway.rig import HARNESS, puppet, serve_arguments

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "crash", "version": "1"}}
AT_ONCE = 4


def call_until_killed(trace, seconds):
    """Keep several writes under way, and kill the gateway `seconds` after the first has been answered."""

    def send(method, params, id):
        process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode() + b"\n"
        )

    def write():
        number = next(numbers)
        # Larger envelopes take longer to write, so that more kills land inside one.
        arguments = {"path": f"{trace}.ledger", "line": f"{number} {'x' * (number % 4 * 5000)}"}
        send("tools/call", {"name": "append", "arguments": arguments}, number)

    numbers, pipes = itertools.count(1), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command, env = [HARNESS, "serve", "--config", "servers.json"], os.environ | {"PHIONYX_TRACE_ID": trace}
    with subprocess.Popen(command, env=env, bufsize=0, **pipes) as process, suppress(BrokenPipeError):
        answers = open(process.stdout.fileno(), "rb", closefd=False)  # noqa: SIM115
        send("initialize", HELLO, 0)
        answers.readline()
        write()
        assert b"written" in answers.readline()
        servers = psutil.Process(process.pid).children()
        threading.Timer(seconds, process.kill).start()
        for _ in range(AT_ONCE):
            write()
        for _ in answers:
            write()
    for server in servers:  # It may still be doing what it was sent.
        with suppress(psutil.NoSuchProcess):
            while server.status() != psutil.STATUS_ZOMBIE:
                psutil.wait_procs([server], 0.02)


def crash(trace, seconds):
    """One kill, and counts of what it left."""
    if not Path("servers.json").exists():
        serve_arguments({"a": puppet()})
    call_until_killed(trace, seconds)
    effects = {line.split()[0] for line in Path(f"{trace}.ledger").read_text().splitlines() if " " in line}
    root, keys = settings.audit_root(), trusted_keys(())
    left = list(read_chain(root, trace))
    actions = [each["reasoning"]["model_proposed_action"] for each in left if stamp(each)["kind"] == "release"]
    released = {action["arguments"]["line"].split()[0] for action in actions}
    before = verify_chain(left, keys)
    chain = Chain(trace)
    Governor(load_policy("default"), chain, "next", "test").seal()
    chain.close()
    longer = list(read_chain(root, trace))
    after = verify_chain(longer, keys)

    def only_unsealed(report):
        return [aspect for aspect, status in report.aspects.items() if status == "failed"] == ["seals"]

    return Counter(
        kills=1,
        effects=len(effects),
        unrecorded=len(effects - released),
        mended=any(step["block"] == REPAIR for each in longer for step in each["path"]),
        unsealed=only_unsealed(before),
        appended=only_unsealed(after) and after.envelopes >= len(left) + 2,
    )
