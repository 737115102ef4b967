"""Short ways to drive a governor and the command line."""

from click.testing import CliRunner

from harness.cli import main
from harness.evidence.envelope import stamp
from harness.policy import Call


def attempt(governor, tool, descriptor=None, **arguments):
    """Take a call through the whole cycle, with nobody to ask."""
    ticket = governor.decide(Call(tool, arguments, "call", descriptor))
    governor.settle(ticket)
    if ticket.released:
        governor.finish(ticket, "ok", governor.screen(ticket, "done"))
    return ticket


def history(governor):
    """The kind, decision and outcome of each envelope about a call."""
    return [
        (stamp(each)["kind"], each["reasoning"]["runtime_decision"], stamp(each)["outcome"])
        for each in governor.envelopes
        if "call" in stamp(each)
    ]


def audit(governor):
    return [each for each in governor.envelopes if "mcp_tool_audit" in each][-1]["mcp_tool_audit"]


def cli(*args):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
