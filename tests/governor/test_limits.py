import re
import time

import pytest

from harness.errors import HarnessError
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_chain
from harness.governor import Approval
from harness.policy import Call
from tests.evidence.chains import verify_chain
from tests.governor.steps import attempt, audit, cli


def test_matching_tools_share_a_count_that_refusals_do_not_spend(governed):
    rules = [{"id": "no", "tool": "mail/drop", "action": "deny"}]
    governor = governed(limits=[{"tool": "mail/*", "calls": 2}], rules=rules)
    tools = ["mail/drop", "mail/send", "other", "mail/reply", "mail/send"]
    assert [attempt(governor, tool).released for tool in tools] == [False, True, True, True, False]


def test_a_rate_is_a_sliding_window(governed, monkeypatch):
    governor, ran = governed(limits=[{"calls": 2, "per": "1m"}]), []
    for second in (0, 30, 59, 60, 61, 90):
        monkeypatch.setattr(time, "time", lambda second=second: 1000.0 + second)
        ran.append(attempt(governor, "fetch").released)
    assert ran == [True, True, False, True, False, True]


def test_a_recalled_call_counts_but_is_not_recorded(governed):
    governor = governed(limits=[{"tool": "a", "calls": 1}, {"tool": "b", "calls": 1, "per": 60}])
    for tool in "ab":
        governor.recall(Call(tool, {}), "done")
    assert len(governor.envelopes) == 1
    assert [attempt(governor, tool).released for tool in "ab"] == [False, True]


def test_a_ticket_can_not_be_settled_twice(governed):
    governor = governed()
    governor.settle(ticket := governor.decide(Call("a", {})))
    with pytest.raises(HarnessError):
        governor.settle(ticket)


def test_a_cluster_of_refusals_raises_the_flag_for_a_while(governed):
    governor = governed(rules=[{"id": "no", "tool": "x", "action": "deny"}], anomaly={"window": 4})
    flags = []
    for tool in "xxoxoo":
        attempt(governor, tool)
        flags.append(audit(governor)["runtime_anomaly_flag"]["anomaly"])
    assert flags == [False, False, False, True, False, False]


@pytest.mark.parametrize("mode", ["enforce", "audit"])
def test_halt_stops_every_run_of_the_trace(governed, chain, mode):
    runs = [governed(mode=mode), governed(mode=mode)]
    assert cli("halt", "trace", "--reason", "Enough.").exit_code == 0
    runs.append(governed(mode=mode))
    for governor in runs:
        ticket = attempt(governor, "read")
        assert not ticket.released and "Enough." in ticket.message
        assert audit(governor)["runtime_anomaly_flag"]["source"] == "manual_override"
    cli("halt", "--trace", "trace", "--lift")
    for governor in runs:
        assert attempt(governor, "read").released
        governor.seal()
    assert verify_chain(read_chain(chain.folder.parent, "trace"), trusted_keys(())).verified


def test_halt_beats_an_approval_that_was_under_way(governed):
    governor = governed(default="ask")
    ticket = governor.decide(Call("pay", {}))
    cli("halt", "trace")
    governor.settle(ticket, Approval(True, "test"))
    assert not ticket.released


@pytest.mark.parametrize("args", [["other"], []])
def test_halting_no_trace_names_the_latest(governed, args):
    governor = governed()
    result = cli("halt", *args)
    assert result.exit_code == 2 and re.search("The latest: .?trace", result.output)
    assert attempt(governor, "read").released


def test_an_anomaly_flag_that_could_never_rise_is_refused(governed):
    with pytest.raises(HarnessError, match=r"policy.yaml:1: anomaly: 20 refusals never fit"):
        governed(anomaly={"refusals": 20})
