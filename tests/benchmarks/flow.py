"""What tracking data flow costs.

Times `Flow.observe` and `Flow.check` alone, as CPU time. Results are cut from the source of Python's standard library,
each from another place, so that words are new at a natural rate. "Labelled" is a policy with `targets`; the default
policy has none. Memory is the process's growth over the last four fifths of the calls, each with a new address.
"""

import json
import statistics
import sys
import sysconfig
import time
from itertools import count
from pathlib import Path

import psutil

from harness.policy import Call, Policy, load_policy
from harness.policy.models import PolicyFile, ToolFacts

PAGE = ToolFacts(effect="read", output="untrusted")
LIST = ToolFacts(effect="read", output="untrusted", trusted_fields=["id"])
BOOK = ToolFacts(effect="read", output="trusted")
SEND = ToolFacts(targets=["to"], content=["body"])
LABELLED = Policy(PolicyFile(tools={"page": PAGE, "list": LIST, "book": BOOK, "send": SEND}))
MAIL = Call("send", {"to": "someone@corp.test", "body": "The figures are at https://corp.test/q3."})


def timed(action, *args):
    start = time.process_time()
    action(*args)
    return time.process_time() - start


def observing(policy, facts, results):
    flow, call = policy.new_flow(), Call("page", {"query": "anything"}, "1")
    flow.observe(call, PAGE, "Tainted from the start.")
    return statistics.median(
        timed(flow.observe, call, facts, {"content": [{"type": "text", "text": text}]}) for text in results
    )


def converse(flow, numbers, calls):
    for _, number in zip(range(calls), numbers, strict=False):
        flow.observe(Call("page", {}, str(number)), PAGE, f"Item {number}: write to user{number}@host{number}.test.")


def checking(flow):
    return statistics.median(timed(lambda: list(flow.check(MAIL, SEND, True))) for _ in range(300))


def growth(policy, calls):
    flow, numbers, process = policy.new_flow(), count(), psutil.Process()
    converse(flow, numbers, calls // 5)
    before = process.memory_info().rss
    converse(flow, numbers, calls - calls // 5)
    return (process.memory_info().rss - before) / 1e6


def main(quick):
    calls = 10_000 if quick else 100_000
    default = load_policy()
    rows = [
        (f"memory over {calls:,} calls, default policy", f"{growth(default, calls):+.1f} MB", "flat"),
        (f"memory over {calls:,} calls, labelled", f"{growth(LABELLED, calls):+.1f} MB", "bounded"),
    ]
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    source = "".join(file.read_text(errors="replace") for file in files)
    for name, size, repeats in (("200 B", 200, 200), ("100 KB", 100_000, 30), ("10 MB", 10_000_000, 3)):
        results = [
            (source * (size // len(source) + 1))[start * 100_000 % 3_000_000 :][:size] for start in range(repeats)
        ]
        listed = [
            json.dumps([{"id": at, "body": text[at : at + 500]} for at in range(0, size, 500)]) for text in results
        ]
        for label, policy, facts, texts in (
            ("default policy", default, PAGE, results),
            ("labelled, untrusted", LABELLED, PAGE, results),
            ("labelled, by field", LABELLED, LIST, listed),
            ("labelled, trusted", LABELLED, BOOK, results),
        ):
            rows.append((f"observe {name}, {label}", f"{observing(policy, facts, texts) * 1e3:.3f} ms", ""))
    flow = LABELLED.new_flow()
    flow.observe(Call("page", {}), PAGE, results[0])
    rows.append(("first check after 10 MB", f"{timed(lambda: list(flow.check(MAIL, SEND, True))) * 1e3:.0f} ms", ""))
    for label, prompt in (("vouched for", "Mail https://corp.test/q3 to someone@corp.test"), ("traced", "")):
        flow, numbers = LABELLED.new_flow(), count()
        flow.hear(prompt)
        converse(flow, numbers, 10)
        early = checking(flow)
        converse(flow, numbers, 5_000)
        figure = f"{early * 1e6:.0f} µs, then {checking(flow) * 1e6:.0f} µs"
        rows.append((f"check after 10 and 5,000 calls, {label}", figure, "no growth"))
    print("| measure | figure | target |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main("--quick" in sys.argv)
