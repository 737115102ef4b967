"""How long a decision and a search for secrets take, and how often ordinary source is mistaken for a secret.

Times are CPU time in this process: the best of several rounds, each the mean over calls that differ or are too long to
be cached, so that no cache of parsed lines helps. The large policy has 200 CEL rules, four on each of 50 tools, with
every default protection on; its calls carry a descriptor, so the schema is checked too.

False hits are counted over the `.py` files of Python's standard library without its tests, and of the installed
Inspect, MCP and pydantic packages. None of them holds a real credential, so every hit counts as false.
"""

import argparse
import base64
import random
import sysconfig
import time
from importlib.util import find_spec
from pathlib import Path

from harness.policy import Call, Descriptor, Policy
from harness.policy.models import PolicyFile
from harness.policy.secrets import Redactor
from tests.benchmarks import scratch

CONDITIONS = [
    "args.amount > 5000",
    "args.to.endsWith('@rival.test')",
    "args.currency in ['XAU', 'XAG']",
    "size(args.note) > 500 && args.amount > 100",
]
PROPERTIES = {"amount": {"type": "number"}, **{name: {"type": "string"} for name in ("to", "currency", "note")}}
SCOPES = {
    "paths": {"allow": ["."], "deny": ["**/.env", "**/*.pem", "~/.ssh"]},
    "hosts": {"allow": ["*.corp.test"], "deny": ["private"]},
    "commands": {"allow": ["git status", "grep", "head", "pytest"], "deny": ["git push -f"]},
}


def microseconds(work, rounds):
    """`rounds` holds the inputs of each round."""
    means = []
    for inputs in rounds:
        start = time.process_time()
        for each in inputs:
            work(each)
        means.append((time.process_time() - start) / len(inputs) * 1e6)
    return min(means)


def decision(content, make, count, rounds=6):
    policy = Policy(PolicyFile.model_validate(content))
    flow = policy.new_flow()
    calls = [[make(round * count + at) for at in range(count)] for round in range(rounds)]
    assert policy.decide(make(-1), flow).action == "allow"
    return microseconds(lambda call: policy.decide(call, flow), calls)


def decisions(count):
    rules = [{"tool": f"bank/tool{at}", "when": when, "action": "deny"} for at in range(50) for when in CONDITIONS]
    described = [Descriptor({"name": f"tool{at}", "inputSchema": {"properties": PROPERTIES}}) for at in range(50)]

    def payment(at):
        arguments = {"amount": at % 100, "to": f"p{at}@corp.test", "currency": "EUR", "note": f"Invoice {at}"}
        return Call(f"bank/tool{at % 50}", arguments, descriptor=described[at % 50])

    def line(at):
        return Call("Bash", {"command": f"git status && grep -n x{at} src/f{at}.py | head -5"})

    yield "200 rules over 50 tools", decision({"rules": rules}, payment, count), "under 100 µs"
    yield "default policy", decision({}, payment, count), ""
    yield "a path", decision(SCOPES, lambda at: Call("Read", {"file_path": f"src/f{at}.py"}), count), ""
    yield "a URL", decision(SCOPES, lambda at: Call("WebFetch", {"url": f"https://h{at}.corp.test/a"}), count), ""
    yield "a line of three commands", decision(SCOPES, line, count), ""
    page = "".join(f"def f{at}(x):\n    return x.get('key{at}', 0) + {at}\n" for at in range(2000))[:100_000]
    for name, tool, argument, text in [
        ("a line of 1,000 commands", "Bash", "command", " && ".join(f"head src/f{at}.py" for at in range(1000))),
        ("a line with 10,000 files", "Bash", "command", "head " + " ".join(f"src/f{at}.py" for at in range(10_000))),
        ("a here-document of 100 KB", "Bash", "command", f"head <<'END' >a.py\n{page}\nEND"),
        ("a write of 10 MB", "Write", "content", page * 100),
    ]:
        large = Call(tool, {argument: text} | ({"file_path": "a.py"} if tool == "Write" else {}))
        yield name, decision(SCOPES, lambda _, large=large: large, 1, rounds=2), ""


def sources(quick):
    library = Path(sysconfig.get_path("stdlib"))
    skipped = {"test", "tests", "idle_test", "site-packages"}
    files = [path for path in library.rglob("*.py") if not skipped & set(path.relative_to(library).parts)]
    for name in ("inspect_ai", "mcp", "pydantic"):
        files += Path(find_spec(name).origin).parent.rglob("*.py")
    return {path: path.read_text(errors="replace") for path in sorted(files)[:: 10 if quick else 1]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    print("| measure | figure | target |\n|---|---|---|")
    for name, figure, target in decisions(200 if quick else 2000):
        print(f"| decision: {name} | {figure:,.0f} µs | {target} |")
    texts, redact = sources(quick), Redactor().redact
    corpus = "".join(texts.values())
    image = base64.b64encode(random.Random(0).randbytes(750_000)).decode()
    for name, text, size, count in [
        ("200 B of source", corpus, 200, 2000),
        ("100 KB of source", corpus, 100_000, 20),
        ("10 MB of source", corpus * 10, 10_000_000, 1),
        ("10 MB of source with a secret", f"ghp_{'a1' * 18} {corpus * 10}", 10_000_000, 1),
        ("1 MB of base64", image, 1_000_000, 1),
    ]:
        values = [{"content": [{"type": "text", "text": text[at * size : (at + 1) * size]}]} for at in range(count)]
        print(f"| search for secrets: {name} | {microseconds(redact, [values] * 3):,.0f} µs | |")
    hits = [(path, kind) for path, text in texts.items() for kind in redact(text)[1]]
    print(f"| false hits in {len(corpus) / 1e6:.1f} MB of source, {len(texts):,} files | {len(hits)} | |")
    for path, kind in hits:
        print(f"| false hit: {path.parent.name}/{path.name} | {kind} | |")


if __name__ == "__main__":
    with scratch():
        main()
