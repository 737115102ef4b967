"""What governance adds to an Inspect eval, with a model that answers at once.

The first table runs a governed task and its ungoverned twin in this process, alternately, with Inspect's default
logging, and compares the medians of their wall times. The tool may have an effect, so every call is signed before and
after it runs. CPU time includes the servers'.

The second runs a governed task at two sizes in a new process, and verifies each log. Memory is the peak above what the
warm process held. The long sample makes 50 calls a turn, because Inspect's own cost of a turn grows with the
conversation.

`--quick` runs a tenth of each size, once. Name `overhead` or `growth` for one table alone.
"""

import gc
import json
import os
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace
from itertools import count

import psutil
from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, get_model, modelapi
from inspect_ai.tool import ToolCall, ToolDef, mcp_server_stdio

from harness import govern, governance_server
from harness.evals import session
from harness.evals.verify import verify_log
from harness.evidence.keys import trusted_keys
from tests.benchmarks import scratch
from tests.gateway.rig import puppet
from tests.support import BIN, ROOT

SCALE = 10 if "--quick" in sys.argv else 1
TIME_SERVER = {"command": str(BIN / "mcp-server-time")}
TEXT = "Line of an ordinary report, with a figure of 1234.56 and the path src/app/main.py in it.\n"
SCHEMA = {"type": "object", "properties": {"timezone": {"type": "string", "description": "An IANA time zone."}}}


@dataclass(frozen=True)
class Work:
    samples: int = 1
    turns: int = 10
    calls: int = 1
    """In each turn."""
    tools: int = 1
    size: int = 100
    """Of each result."""
    server: dict | None = None


GROWTH = {
    "samples, of 1 call": ("samples", 1000, Work(turns=1)),
    "turns of 50 calls, in one sample": ("turns", 100, Work(calls=50)),
    "tools, for 10 calls": ("tools", 500, Work()),
    "bytes in each of 10 results": ("size", 10**7, Work()),
}


@modelapi(name="instant")
class Instant(ModelAPI):
    def __init__(self, model_name, turns, calls, **_):
        super().__init__(model_name)
        self.length, self.calls, self.ids = 2 + turns * (calls + 1), calls, count()

    async def generate(self, input, tools, tool_choice, config):
        more = len(input) < self.length
        moves = [("get_current_time", {"timezone": "UTC"})] * self.calls if more else [("submit", {"answer": "."})]
        output = ModelOutput.from_content("instant", "", "tool_calls")
        output.message.tool_calls = [ToolCall(f"call_{next(self.ids)}", *move) for move in moves]
        output.usage = ModelUsage()
        return output


def names(tools):
    return ["get_current_time", *(f"tool_{number}" for number in range(1, tools))]


def tools_for(work, governed):
    if work.server:
        return [governance_server({"time": work.server}) if governed else mcp_server_stdio(**work.server)]
    result = (TEXT * (work.size // len(TEXT) + 1))[: work.size]

    async def execute(timezone: str):
        return result

    return [ToolDef(execute, name, "Tells the time.", {"timezone": "An IANA time zone."}) for name in names(work.tools)]


def timed(function):
    """What `function` returns, its wall seconds and its CPU seconds."""
    gc.collect()
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    return function(), time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def run(work, governed):
    """Wall and CPU seconds of the eval, and wall seconds to verify its log."""
    task = Task(
        [Sample("What time is it?") for _ in range(work.samples)], solver=react(tools=tools_for(work, governed))
    )
    model = get_model("instant/model", turns=work.turns, calls=work.calls, memoize=False)
    (log,), wall, cpu = timed(lambda: eval(govern(task) if governed else task, model, display="none", log_dir="logs"))
    assert log.status == "success", log.error
    if not governed:
        return wall, cpu, 0
    report, verifying, _ = timed(lambda: verify_log(log.location, trusted_keys()))
    assert report.verified and report.envelopes > 2 * work.samples * work.turns * work.calls, report
    return wall, cpu, verifying


def compare(work, rounds, slack=0):
    """The medians of the ungoverned and of the governed runs."""
    pairs = []
    for _ in range(max(1, rounds // SCALE)):
        session._slacken_gc(slack)
        plain = run(work, False)
        session._slacken_gc(-slack)
        pairs.append((plain, run(work, True)))
    return [[statistics.median(each) for each in zip(*side, strict=True)] for side in zip(*pairs, strict=True)]


def row(name, plain, governed, target=""):
    wall, cpu = (f"{governed[at] / plain[at]:.2f}x" for at in (0, 1))
    print(f"| {name} | {plain[0]:.2f} s | {governed[0]:.2f} s | {wall} | {cpu} | {target} | {governed[2]:.2f} s |")


def overhead():
    print("| work | ungoverned | governed | ratio | of CPU time | target | verify |\n|---|---|---|---|---|---|---|")
    work, tools, size = Work(samples=100 // SCALE), 500 // SCALE, 10**7 // SCALE
    row(f"native tool, {work.samples} samples of 10 calls", *compare(work, 5), "1.25x")
    row("the same, with the garbage collector set alike for both", *compare(work, 3, session._GC_SLACK))
    plain, governed = compare(replace(work, server=TIME_SERVER), 1)
    row("the same with `mcp-server-time`, a process for each sample", plain, governed, "1.1x")
    row(
        "the same server, shared when governed",
        plain,
        run(replace(work, server=TIME_SERVER | {"shared": True}), True),
        "0.2x",
    )
    many = puppet(
        tools=[{"name": name, "description": "Tells the time.", "inputSchema": SCHEMA} for name in names(tools)]
    )
    row(f"{tools} native tools, 10 calls", *compare(Work(tools=tools), 1))
    row(f"{tools} tools of an MCP server, 10 calls", *compare(Work(server=many), 1))
    row(f"10 results of {size // 10**6} MB", *compare(Work(size=size), 3))


def measure(work):
    """A governed run's seconds, the seconds to verify it, and the most memory in use during either."""
    process, done, peak = psutil.Process(), threading.Event(), 0

    def watch():
        nonlocal peak
        while not done.wait(0.02):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, _, verifying = run(work, True)
    done.set()
    return wall, verifying, peak


def grow(name):
    field, full, work = GROWTH[name]
    warm = psutil.Process().memory_info().rss
    for amount in (max(1, full // SCALE // 10), full // SCALE):
        wall, verifying, peak = measure(replace(work, **{field: amount}))
        print(json.dumps([amount, wall, verifying, max(peak - warm, 0) / 1e6]))


def growth():
    print("| governed work | size | time | verify | memory |\n|---|---|---|---|---|")
    for name in GROWTH:
        lines = subprocess.check_output([sys.executable, "-m", __spec__.name, *sys.argv[1:], "--grow", name], cwd=ROOT)
        columns = zip(*map(json.loads, lines.splitlines()), strict=True)
        forms = ("{:,} → {:,}", "{:.2f} → {:.2f} s", "{:.2f} → {:.2f} s", "{:.0f} → {:.0f} MB")
        print(f"| {name} |", *(form.format(*pair) + " |" for form, pair in zip(forms, columns, strict=True)))


def main():
    sys.stdout.reconfigure(line_buffering=True)
    run(Work(samples=2, turns=2), True)
    if "--grow" in sys.argv:
        grow(sys.argv[-1])
        return
    for table in [each for each in (overhead, growth) if each.__name__ in sys.argv] or (overhead, growth):
        table()
        print()


if __name__ == "__main__":
    with scratch():
        main()
