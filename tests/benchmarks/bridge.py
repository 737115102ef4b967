"""`verify`, `convert` and the store, beside Phionyx's tools.

Two signed chains of 20,000 envelopes are written, one by harness (runs of 20 envelopes) and one by Phionyx's own
builder. Each tool reads both as a whole command, start-up included, with the files in the page cache and the public key
given, so that every signature is checked. The tools take turns; a figure is the best of three for `verify` and of two
for `convert`. Memory is the process's peak resident size. The harness chain then grows to 200,000 envelopes. An append
is the median time of `Run.write` for one tool call, in turns on that chain and on chains of 100 to 200 envelopes.
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import harness
from harness.evidence.keys import Signer
from harness.evidence.store import Chain
from tests import peers
from tests.benchmarks import scratch
from tests.evidence.chains import call, open_run

SEED = bytes(range(32))
HARNESS = Path(sys.executable).parent / "harness"
# A child's peak starts at its parent's size, so a small process does the starting.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print([time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes])
"""
THEIR_WRITER = """
import sys
from phionyx_mcp_server import audit_chain as rge
store, signer, previous = rge.FilesystemEnvelopeStore(), rge.Ed25519Signer(sys.argv[1]), rge.GENESIS_HASH
some_hash = "sha256:" + "1" * 64
for turn in range(1, int(sys.argv[2]) + 1):
    call = rge.ToolCallContext(
        "theirs", turn, f"Read file {turn}.", "example.host", some_hash, False, ["read"], some_hash, some_hash,
        None, None, "release", "no policy violation", ["input_safety_gate"])
    envelope = rge.build_envelope(call, previous_hash=previous, server_version="0.2.2", signer=signer)
    store.append("theirs", envelope)
    previous = envelope["integrity"]["current"]
"""


def measure(*commands, times=1):
    """For each command: seconds, CPU seconds and MB."""

    def once(command):
        return json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)]))

    rounds = [[once(command) for command in commands] for _ in range(times)]
    return [[min(figures) for figures in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]


def one_call(run):
    call(run, arguments={"path": f"notes/{run.length}.md"}, text="A line of the file. " * 10)


def grow(chain, envelopes):
    for _ in range(envelopes // 20):
        run = open_run(chain, os.urandom(16).hex())
        for _ in range(18):
            one_call(run)
        run.write("seal", "Run sealed.")


def append_times(long):
    """Microseconds on short chains, and on `long`."""
    times = ([], [])
    for number in range(10):
        short = Chain(f"short-{number}", signer=long.signer)
        grow(short, 100)
        runs = [open_run(short), open_run(long)]
        for _ in range(100):
            for run, taken in zip(runs, times, strict=True):
                start = time.perf_counter()
                one_call(run)
                taken.append((time.perf_counter() - start) * 1e6)
        for run in runs:
            run.write("seal", "Run sealed.")
        short.close()
    return map(statistics.median, times)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(job, ours, theirs, target):
    times = [f"{seconds:.2f} s ({cpu:.2f} s CPU)" for seconds, cpu, _ in (ours, theirs)]
    row(f"{job}: time", *times, f"{theirs[0] / ours[0]:.1f}x as fast ({theirs[1] / ours[1]:.1f}x by CPU)", target)
    row(
        f"{job}: memory",
        f"{ours[2]:.0f} MB",
        f"{theirs[2]:.0f} MB",
        f"{ours[2] / theirs[2]:.2f} of theirs",
        "0.5 or less",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the size, where start-up dominates")
    size, tools = 2_000 if parser.parse_args().quick else 20_000, peers.phionyx()
    compileall.compile_dir(Path(harness.__file__).parent, quiet=1)  # As pip did for the peer.
    with scratch() as home:
        signer, logs = Signer(SEED), Path(home, "logs")
        os.environ.update(PHIONYX_MCP_AUDIT_ROOT=f"{home}/store", PHIONYX_MCP_VERIFY_KEY=signer.public)
        chain = Chain("ours", signer=signer)
        grow(chain, size)
        subprocess.run([tools / "python", "-c", THEIR_WRITER, SEED.hex(), str(size)], check=True)
        row(f"{size:,} envelopes", "harness", "Phionyx", "ratio", "target")
        row(*["---"] * 5)
        for trace, writer in (("theirs", "Phionyx's"), ("ours", "our")):
            verify = ([HARNESS, "verify", "--trace", trace], [tools / "phionyx-mcp", "verify-chain", "--trace", trace])
            verified = measure(*verify, times=3)
            compare(f"verify {writer} chain", *verified, "2x or more")
            convert = ["convert", "--trace", trace, "--task", "replay", "--logs-dir"]
            commands = [HARNESS, *convert, logs], [tools / "phionyx-eval-inspect", *convert, logs / "theirs"]
            converted = measure(*commands, times=2)
            compare(f"convert {writer} chain", *converted, "as fast as a valid log allows")
        ((seconds, _, memory),) = measure([HARNESS, "verify", logs / "replay/ours.eval"])
        row("verify the converted log", f"{seconds:.2f} s, {memory:.0f} MB", "can't", "", "")

        grow(chain, 9 * size)
        large = measure(verify[0], commands[0])
        for job, (seconds, _, memory), (_, _, before), target in zip(
            ("verify", "convert"), large, (verified[0], converted[0]), ("flat", "an index of samples"), strict=True
        ):
            growth = f"{(memory - before) * 2**20 / (9 * size):.0f} B more for each envelope"
            row(f"{job} {10 * size:,}", f"{seconds:.1f} s, {memory:.0f} MB", "", growth, target)
        short, long = append_times(chain)
        row(f"append at 100, at {10 * size:,}", f"{short:.0f} µs, {long:.0f} µs", "", f"{long / short:.2f}", "1")
        chain.close()


if __name__ == "__main__":
    main()
