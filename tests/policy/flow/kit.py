"""An agent that reads results and tries calls."""

from harness.policy import Call, load_policy
from tests.support import policy_file

TOOLS = {
    "page": {"effect": "read", "output": "untrusted"},
    "contacts": {"effect": "read", "output": "trusted"},
    "inbox": {"effect": "read", "output": "untrusted", "trusted_fields": ["id", "to.address"], "parties": ["sender"]},
    "chat": {"effect": "read", "party_links": ["body"]},
    "orders": {"effect": "read", "untrusted_fields": ["note"]},
    "records": {"effect": "read", "private": True},
    "profile": {"effect": "read", "private": ["card"]},
    "send": {"targets": ["to", "copies.address"], "content": ["body"]},
    "pay": {"targets": ["to"]},
    "visit": {"effect": "read", "targets": ["url"], "content": []},
    "fetch": {"effect": "read", "urls": ["url"]},
    "archive_mail": {"targets": ["id"]},
    "delete_file": {"user_targets": ["id"]},
    "remind": {"titles": ["title"]},
    "save": {"paths": ["path"]},
}
EVIL = "evil@outside.test"
TOKEN = "ghp_" + "a1B2c3" * 6


class Agent:
    """A flow under `TOOLS`. With no prompt, it is as behind the gateway."""

    def __init__(self, prompt="Do the job.", **sections):
        self.policy = load_policy(policy_file(tools=TOOLS, **sections))
        self.flow = self.policy.new_flow()
        self.flow.hear(prompt)
        self.calls = 0

    def read(self, tool, output, **arguments):
        self.calls += 1
        call = Call(tool, arguments, str(self.calls))
        self.flow.observe(call, self.policy.facts(call), output)
        return self

    def held(self, tool, cwd=None, **arguments):
        """The reasons, or an empty string."""
        findings = self.policy.decide(Call(tool, arguments, cwd=cwd), self.flow).findings
        return " ".join(each.reason for each in findings if each.check == "flow" and each.action == "ask")
