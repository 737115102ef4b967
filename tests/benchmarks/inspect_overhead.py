"""What governance adds to an Inspect eval, with a model that answers at once.

Each row runs a governed task and its ungoverned twin in this process, alternately, with Inspect's default logging, and
compares the medians of their wall times. The tool may have an effect, so every call is signed before and after it runs.
Each growth row repeats a governed run at a tenth of its size; peak memory is that of a process that ran only that size.
The last row times the import that Inspect makes of every installed extension. `--quick` runs a tenth of each size,
once. `--long` makes the long sample 5,000 calls, which takes Inspect itself most of an hour.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count

import psutil
from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, get_model, modelapi
from inspect_ai.tool import ToolDef, mcp_server_stdio

from harness import govern, governance_server
from harness.evals.verify import verify_log
from harness.evidence.keys import trusted_keys
from tests.support import BIN, ROOT

QUICK, LONG = "--quick" in sys.argv, "--long" in sys.argv
TIME_SERVER = {"command": str(BIN / "mcp-server-time")}
TEXT = "Line of an ordinary report, with a figure of 1234.56 and the path src/app/main.py in it.\n"


@modelapi(name="instant")
class Instant(ModelAPI):
    def __init__(self, model_name, calls, **_):
        super().__init__(model_name)
        self.calls, self.ids = calls, count()

    async def generate(self, input, tools, tool_choice, config):
        move = (
            ("get_current_time", {"timezone": "UTC"})
            if len(input) < 2 * self.calls + 2
            else ("submit", {"answer": "."})
        )
        output = ModelOutput.for_tool_call("instant", *move, tool_call_id=f"call_{next(self.ids)}")
        output.usage = ModelUsage()
        return output


def native(size=100, tools=1):
    result = (TEXT * (size // len(TEXT) + 1))[:size]

    async def execute(timezone: str):
        return result

    names = ["get_current_time", *(f"tool_{number}" for number in range(1, tools))]
    return [ToolDef(execute, name, "Tells the time.", {"timezone": "An IANA time zone."}) for name in names]


def run(tools, samples, calls, governed):
    task = Task([Sample("What time is it?") for _ in range(samples)], solver=react(tools=tools))
    model = get_model("instant/model", calls=calls, memoize=False)
    start = time.perf_counter()
    (log,) = eval(govern(task) if governed else task, model=model, display="none", log_dir="logs")
    seconds = time.perf_counter() - start
    assert log.status == "success", log.error
    return seconds, log


def compare(plain, governed, samples, calls, rounds=1):
    """Median seconds of the ungoverned and the governed run, and seconds to verify the latter's log."""
    pairs = [(run(plain, samples, calls, False), run(governed, samples, calls, True)) for _ in range(rounds)]
    start = time.perf_counter()
    report = verify_log(pairs[-1][1][1].location, trusted_keys())
    assert report.verified and report.envelopes >= samples * (calls + 3), report
    return *(
        statistics.median(seconds for seconds, _ in side) for side in zip(*pairs, strict=True)
    ), time.perf_counter() - start


def row(name, plain, governed, verify, target=""):
    print(
        f"| {name} | {plain:.2f} s | {governed:.2f} s | {governed / plain:.2f}x | {target} | {verify:.2f} s |",
        flush=True,
    )


def alone(samples):
    """Seconds, and megabytes above the warm process's own, of a governed run in a new process."""
    command = [sys.executable, "-m", __spec__.name, "--alone", str(samples)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
        process.stdout.readline()
        start = peak = process.memory_info().rss
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
            except psutil.Error:
                break
            time.sleep(0.05)
        return float(process.stdout.readline()), (peak - start) / 1e6


def import_seconds():
    script = "import inspect_ai, time; t = time.time(); import harness.tasks.registry; print(time.time() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(1 if QUICK else 3))


def main():
    scale = 10 if QUICK else 1
    run(native(), 2, 2, True)
    if "--alone" in sys.argv:
        print("warm", flush=True)
        print(run(native(), int(sys.argv[-1]), 2, True)[0])
        return
    samples = 100 // scale
    print("| work | ungoverned | governed | ratio | target | verify |\n|---|---|---|---|---|---|")
    row(
        f"native tool, {samples} samples of 10 calls",
        *compare(native(), native(), samples, 10, 1 if QUICK else 3),
        "1.25x",
    )
    own, gateway = [mcp_server_stdio(**TIME_SERVER)], [governance_server({"time": TIME_SERVER})]
    plain, *rest = compare(own, gateway, samples, 10)
    row("the same with `mcp-server-time`, a process for each sample", plain, *rest, "1.1x")
    shared = run([governance_server({"time": {**TIME_SERVER, "shared": True}})], samples, 10, True)[0]
    print(f"| the same server, shared | {plain:.2f} s | {shared:.2f} s | {plain / shared:.1f}x faster | 5x faster | |")
    for size in (10**6 // scale, 10**7 // scale):
        row(f"10 results of {size / 1e6:g} MB", *compare(native(size), native(size), 1, 10))
    for tools in (50 // scale, 500 // scale):
        row(f"{tools} tools, 10 calls", *compare(native(tools=tools), native(tools=tools), 1, 10))
    for calls in (500, 5000) if LONG else (50 // scale, 500 // scale):
        row(f"one sample of {calls:,} calls", *compare(native(), native(), 1, calls))
    (few, small), (many, large) = alone(samples), alone(samples * 10)
    print(f"\n| governed, 2 calls a sample | {samples} samples | {samples * 10:,} samples | growth | target |")
    print("|---|---|---|---|---|")
    print(f"| time | {few:.1f} s | {many:.1f} s | {many / few:.1f}x | 10x |")
    print(f"| memory | {small:.0f} MB | {large:.0f} MB | {large / max(small, 1):.1f}x | 10x |")
    print(f"\nInstalling harness adds {import_seconds() * 1000:.0f} ms to each `inspect` command.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, USERPROFILE=home)
        os.chdir(home)
        main()
        os.chdir(ROOT)
