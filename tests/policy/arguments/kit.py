"""Asking a policy about one call."""

from harness.policy import Call, load_policy
from tests.support import policy_file

TOOLS = {
    "sh": {"shell": ["line"]},
    "get": {"effect": "read", "paths": ["path"]},
    "put": {"effect": "write", "paths": ["path"]},
    "visit": {"effect": "read", "urls": ["url"]},
}


class Judge:
    def __init__(self, policy=None, **content):
        self.policy = load_policy(policy or policy_file(**content | {"tools": TOOLS | content.get("tools", {})}))

    def decision(self, tool, arguments, **call):
        return self.policy.decide(Call(tool, arguments, **call), self.policy.new_flow())

    def action(self, tool, arguments, **call):
        return self.decision(tool, arguments, **call).action

    def rules(self, tool, arguments, **call):
        """The rules that hold the call back."""
        return {each.rule for each in self.decision(tool, arguments, **call).findings if each.action != "allow"}

    def sh(self, line, **call):
        return self.action("sh", {"line": line}, **call)

    def get(self, path, **call):
        return self.action("get", {"path": path}, **call)

    def put(self, path, **call):
        return self.action("put", {"path": path}, **call)

    def visit(self, url):
        return self.action("visit", {"url": url})


def lines(text):
    """One case a line, with ⏎ for a line break inside it."""
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]
