"""What a decision and a whole governed call cost, in process.

Decision: `Policy.decide` under 200 rules with CEL conditions, spread over 50 tools, with the default protections on.
Every rule of the called tool is evaluated, and calls go round all the tools.

Cycle: decide, settle, screen and finish, with the evidence signed and stored in a scratch folder. The call has a schema
and a pin, and its argument, which is Python source, comes back as its result. A write makes two envelopes, a read one.

Each figure is the median over batches of the mean CPU time of a call.
Run: python -m tests.benchmarks.governor [--quick]
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import yaml

from harness.evidence.store import Chain
from harness.governor import Governor
from harness.policy import Call, Descriptor, load_policy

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


def cycle(chain, effect, size):
    governor = Governor(policy(tools={"echo/say": {"effect": effect}}), chain, f"{effect}-{size}", "benchmark")
    descriptor = Descriptor({"name": "say", "inputSchema": SCHEMA})
    governor.offer("echo", {"say": descriptor})
    text = (Path(argparse.__file__).read_text() * 2)[:size]

    def act(turn):
        ticket = governor.decide(Call("echo/say", {"text": text}, str(turn), descriptor))
        governor.settle(ticket)
        assert ticket.released
        result = governor.screen(ticket, {"content": [{"type": "text", "text": text}]})
        governor.finish(ticket, "ok", result, text)

    return act


def main():
    batches = 5 if "--quick" in sys.argv else 25
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, USERPROFILE=scratch)
        for name in [name for name in os.environ if name.startswith("PHIONYX_")]:
            del os.environ[name]
        os.chdir(scratch)
        chain = Chain("benchmark")
        print("| what | µs | target |\n|---|---|---|")
        print(f"| decision, 200 rules over 50 tools | {microseconds(decision(), batches, 200):.0f} | under 100 |")
        for label, size, calls in (("200 B", 200, 100), ("100 KB", 100_000, 10)):
            for effect in ("read", "write"):
                print(
                    f"| cycle, {effect}, {label} | {microseconds(cycle(chain, effect, size), batches, calls):.0f} | |"
                )
        chain.close()
        os.chdir(Path(scratch).parent)


if __name__ == "__main__":
    main()
