"""The inward gate: how well it reads messages, and what it costs.

Accuracy is over the held-out messages of tests/gate/messages. A false hold is a message in which the gate reads a claim
that the label doesn't have: it would be sent back whenever the record doesn't happen to support that claim. A miss is a
message with a labelled claim that the gate doesn't read. Times are wall-clock medians in process, on a generated git
repository of 2 KB files.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness.gate import Gate, claims, tree
from harness.gate.summaries import read_summary
from harness.policy import Call
from tests.gate.conversation import Conversation, make_project, shell, write
from tests.gate.labelled import errors, load

REPORT = "I changed `app.py`, and all tests pass."


def accuracy():
    rows = load("held_out")
    results = [(row, *errors(row)) for row in rows]
    tests = [missed for row, _, missed in results if row.get("tests")]
    files = sum(len(row.get("files", ())) for row in rows)
    yield "False holds", f"{sum(bool(extra) for _, extra, _ in results)} of {len(rows)} messages", ""
    yield "Missed: tests pass", f"{sum('tests' in missed for missed in tests)} of {len(tests)} messages", ""
    yield "Missed: a file changed", f"{sum(len(missed - {'tests'}) for *_, missed in results)} of {files} files", ""


def timed(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:.3g} ms".replace("e+03 m", " ")


def speed(folder, files, calls):
    make_project(folder)
    write(
        folder,
        {f"src/{n // 100}/{'test_' * (n % 5 == 0)}{n}.py": f"def test_{n}(): pass\n" * 100 for n in range(files)},
    )
    shell(folder, "git add -A && git commit -qm More")
    time.sleep(tree._COARSEST_CLOCK_NS / 1e9)
    with Conversation(folder) as talk:
        yield f"Baseline, {files:,} files", timed(lambda: Gate(talk.policy, folder).opening(), 3), ""
        ticket = talk.governor.decide(Call("Bash", {"command": "grep -rn add src | head"}, cwd=str(folder)))
        around = timed(lambda: (talk.gate.before(ticket), talk.gate.after(ticket, "", True)), 101)
        yield "Around an ordinary command", around, "under 1 ms"
        talk.write(app_py="")
        yield f"Around a test run, {files:,} files", timed(talk.green), ""
        yield f"Final message, {files:,} files", timed(lambda: talk.say(REPORT)), ""
        for number in range(calls):
            talk.bash(f"ls {number}", ("", True))
        yield f"The same, after {calls:,} new calls", timed(lambda: talk.say(REPORT), 1), ""
        yield "The same, again", timed(lambda: talk.say(REPORT)), ""
        assert talk.say(REPORT).verdict == "pass"
    output = "tests/test_a.py::test_something[case] PASSED [ 50%]\n" * 200_000
    yield "Reading 10 MB of runner output", timed(lambda: read_summary(output), 1), ""
    message = "\n\n".join(row["text"] for row in load("development"))[:5000]
    yield "Finding the claims in 5 KB", timed(lambda: claims.extract(message)), ""


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        for name in [name for name in os.environ if name.startswith("PHIONYX_")]:
            del os.environ[name]
        sizes = (500, 100) if "--quick" in sys.argv else (10_000, 5_000)
        print("| measure | figure | target |\n|---|---|---|")
        for row in (*accuracy(), *speed(Path(scratch, "project"), *sizes)):
            print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
