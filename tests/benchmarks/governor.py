"""What a decision and a whole governed call cost, in process.

Decision: `Policy.decide` under 200 rules with CEL conditions, spread over 50 tools, with the default protections on.
Every rule of the called tool is evaluated, and calls go round all the tools.

Cycle: decide, settle, screen and finish, with the evidence signed and stored in a scratch folder. The call has a schema
and a pin, and its argument, which is Python source, comes back as its result. A write makes two envelopes, a read one.
The rows are a table of small records instead. The last cycles show what a long run, a limit and many tools add.

Each figure is the median over batches of the mean CPU time of a call.
Run: python -m tests.benchmarks.governor [--quick]
"""

import argparse
import itertools
import statistics
import sys
import time
from pathlib import Path
from uuid import uuid4

import yaml

from harness.evidence.store import Chain
from harness.governor import Governor, Pins
from harness.policy import Call, Descriptor, load_policy
from tests.benchmarks import scratch

CONDITIONS = [
    "args.amount > 10{n}",
    "args.to in ['a{n}@example.test', 'b{n}@example.test'] && args.amount != 0",
    "args.note.matches('(?i)^urgent-{n}[0-9]+')",
    "has(args.tags) && args.tags.exists(tag, tag == 'hold-{n}')",
]
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


def policy(**content):
    Path("policy.yaml").write_text(yaml.safe_dump(content))
    return load_policy("policy.yaml")


def microseconds(act, batches, size):
    means = []
    for _ in range(batches + 1):
        start = time.thread_time()
        for turn in range(size):
            act(turn)
        means.append((time.thread_time() - start) / size * 1e6)
    return statistics.median(means[1:])


def decision():
    rules = [
        {"id": f"r{n}", "tool": f"bank/tool{n // 4}", "when": CONDITIONS[n % 4].format(n=n), "action": "deny"}
        for n in range(200)
    ]
    loaded = policy(rules=rules)
    flow = loaded.new_flow()
    arguments = {"amount": 5, "to": "me@example.test", "note": "Rent for March", "tags": ["home", "monthly"]}
    calls = [Call(f"bank/tool{n}", arguments) for n in range(50)]
    assert loaded.decide(calls[0], flow).action == "allow"
    assert loaded.decide(Call("bank/tool49", {**arguments, "tags": ["hold-199"]}), flow).ruling.rule == "r199"
    return lambda turn: loaded.decide(calls[turn % 50], flow)


def listing(count):
    about = "Says the text again. Use it when the user wants an echo; never use it to keep notes. " * 4
    return {
        f"say{n}": Descriptor({"name": f"say{n}", "description": about, "inputSchema": SCHEMA}) for n in range(count)
    }


def cycle(chain, effect, size, rows=0, tools=1, after=0):
    loaded = policy(tools={"echo/*": {"effect": effect}}, limits=[{"calls": 10**6}] if after else [])
    governor, listed = Governor(loaded, chain, uuid4().hex, "benchmark"), listing(tools)
    governor.offer("echo", listed)
    source = Path(argparse.__file__).read_text()
    text = (source * (size // len(source) + 1))[:size]
    table = (
        {"rows": [{"id": n, "name": f"user {n}", "score": n / 7, "tags": ["a"]} for n in range(rows)]} if rows else {}
    )
    names = itertools.cycle(listed)

    def act(turn):
        name = next(names)
        ticket = governor.decide(Call(f"echo/{name}", {"text": text, **table}, str(turn), listed[name]))
        governor.settle(ticket)
        assert ticket.released
        result = governor.screen(ticket, {"content": [{"type": "text", "text": text}], **table})
        governor.finish(ticket, "ok", result, text)

    for turn in range(max(tools, after)):
        act(turn)
    return act


def pinning(chain, again):
    loaded, listed = policy(), listing(500)
    shared = Pins(loaded) if again else None
    return lambda _: Governor(loaded, chain, uuid4().hex, "benchmark", pins=shared).offer("echo", listed)


def main():
    batches = 5 if "--quick" in sys.argv else 25
    with scratch():
        chain = Chain("benchmark")
        print("| what | µs | target |\n|---|---|---|")

        def row(what, act, calls, target=""):
            print(f"| {what} | {microseconds(act, batches if calls > 1 else 3, calls):,.0f} | {target} |", flush=True)

        row("decision, 200 rules over 50 tools", decision(), 200, "under 100")
        for label, size, calls in (("200 B", 200, 100), ("100 KB", 100_000, 10), ("10 MB", 10**7, 1)):
            for effect in ("read", "write"):
                row(f"cycle, {effect}, {label}", cycle(chain, effect, size), calls)
        row("cycle, write, 1,500 rows", cycle(chain, "write", 200, rows=1500), 3)
        row("cycle, write, 200 B, after 5,000 calls under a limit", cycle(chain, "write", 200, after=5000), 100)
        row("cycle, write, 200 B, among 500 tools", cycle(chain, "write", 200, tools=500), 100)
        row("opening a run and pinning 500 tools", pinning(chain, False), 1)
        row("opening a later run with those pins", pinning(chain, True), 3)
        chain.close()


if __name__ == "__main__":
    main()
