"""How soon `harness --help` answers, and what installing harness adds to other people's `inspect` commands.

Commands are timed whole, in turns, as new processes. Inspect imports every installed entry point, so each is timed in a
new process that has imported Inspect already. Figures are medians; bytecode is cached by a first, uncounted run.
Run: python -m tests.benchmarks.startup [--quick]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import entry_points
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent
COMMANDS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "harness --help": [BIN / "harness", "--help"],
    "inspect --help": [BIN / "inspect", "--help"],
}
IMPORTS = """
import json, sys, time
rows = []
for name in ("inspect_ai", sys.argv[1]):
    wall, cpu, modules = time.perf_counter(), time.process_time(), len(sys.modules)
    __import__(name)
    rows.append([time.perf_counter() - wall, time.process_time() - cpu, len(sys.modules) - modules])
print(json.dumps(rows))
"""


def run(command, home):
    environment = os.environ | {"HOME": home, "USERPROFILE": home, "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True).stdout


def timed(command, home):
    start = time.perf_counter()
    run(command, home)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true")
    rounds = 3 if parser.parse_args().quick else 11
    points = {point.name: point.module for point in entry_points(group="inspect_ai")}
    commands, imports = {name: [] for name in COMMANDS}, {name: [] for name in ("", *sorted(points))}
    with tempfile.TemporaryDirectory() as home:
        for _ in range(rounds + 1):
            for name, command in COMMANDS.items():
                commands[name].append(timed(command, home))
            for name, module in points.items():
                inspect, own = json.loads(run([sys.executable, "-c", IMPORTS, module], home))
                imports[name].append(own)
                imports[""].append(inspect)

    print("| command | seconds |\n|---|---|")
    for name, times in commands.items():
        print(f"| `{name}` | {median(times[1:]):.3f} |")
    print("\n| import | ms | CPU ms | modules |\n|---|---|---|---|")
    for name, rows in imports.items():
        wall, cpu, modules = map(median, zip(*rows[1:], strict=True))
        label = f"the entry point of {name}" if name else "Inspect itself"
        print(f"| {label} | {wall * 1000:.1f} | {cpu * 1000:.1f} | {modules:.0f} |")


if __name__ == "__main__":
    main()
