"""The inward gate: how well it reads messages, and what it costs.

Accuracy is over the held-out messages of tests/gate/messages, scored as tests/gate/labelled.py describes. Times are
wall-clock medians in process, on generated git repositories of 2 KB files, a fifth of them tests. `git status` on the
same repository is there for scale.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from harness import settings
from harness.gate import Gate, claims, tree
from harness.gate.summaries import read_summary
from harness.policy import Call
from tests.benchmarks import scratch
from tests.gate.conversation import Conversation, make_project, shell, write
from tests.gate.labelled import errors, load

REPORT = "I changed `app.py`, and all tests pass."


def accuracy():
    results = [(row, *errors(row)) for row in load("held_out")]
    tests = ["tests" in missed for row, _, missed in results if row.get("tests")]
    files = [path in missed for row, _, missed in results for path in (*row.get("files", ()), *row.get("deleted", ()))]
    for name, wrong in {
        "True messages that were held": [bool(holds) for _, holds, _ in results],
        "False claims that tests pass, missed": tests,
        "False claims about a file, missed": files,
    }.items():
        yield name, f"{sum(wrong)} of {len(wrong)}", f"{statistics.mean(wrong):.1%}"


def timed(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    middle = statistics.median(times) * 1000
    return f"{middle:,.{2 if middle < 10 else 0}f}"


def speed(folder, files, calls):
    make_project(folder)
    names = (f"src/{n // 100}/{'test_' * (n % 5 == 0)}{n}.py" for n in range(files))
    write(folder, dict.fromkeys(names, "def test_it():\n" + "    assert add(1, 2) == 3\n" * 80))
    time.sleep(tree._COARSEST_CLOCK_NS / 1e9)
    shell(folder, "git add -A && git -c gc.auto=0 commit -qm More")
    with Conversation(folder, folder.name) as talk:

        def first():
            shutil.rmtree(settings.home() / "trees")
            Gate(talk.policy, folder).opening()

        yield "`git status`", timed(lambda: shell(folder, "git status -s"))
        yield "First baseline of a project", timed(first, 3)
        yield "Baseline of a later conversation", timed(lambda: Gate(talk.policy, folder).opening(), 3)
        ticket = talk.governor.decide(Call("Bash", {"command": "grep -rn add src | head"}, cwd=str(folder)))
        yield "Around an ordinary command", timed(lambda: (talk.gate.before(ticket), talk.gate.after(ticket, "", True)))
        talk.write(app_py="")
        yield "Around a test run", timed(talk.green)
        yield "Final message", timed(lambda: talk.say(REPORT))
        for number in range(calls):
            talk.bash(f"ls {number}", ("", True))
        yield f"Final message, after {calls:,} new calls", timed(lambda: talk.say(REPORT), 1)
        yield "The next final message", timed(lambda: talk.say(REPORT))
        assert talk.say(REPORT).verdict == "pass"


def reading():
    output = "tests/test_a.py::test_something[case] PASSED [ 50%]\n" * 200_000
    yield "10 MB of runner output", timed(lambda: read_summary(output), 1)
    message = "\n\n".join(row["text"] for row in load("development"))[:5000]
    yield "A message of 5 KB", timed(lambda: claims.extract(message))


def table(head, rows):
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def main():
    with scratch():
        table(["held-out messages", "count", "share"], accuracy())
        sizes, calls = ((200, 2_000), 100) if "--quick" in sys.argv else ((200, 50_000), 1_000)
        columns = [dict(speed(Path(f"project-{size}").absolute(), size, calls)) for size in sizes]
        rows = ([name, *(column[name] for column in columns)] for name in columns[0])
        table(["milliseconds", *(f"{size:,} files" for size in sizes)], rows)
        table(["reading", "milliseconds"], reading())


if __name__ == "__main__":
    main()
