import re
import time
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest

from harness.errors import HarnessError
from harness.governor import Approval, Governor, approvals
from harness.policy import Call, load_policy
from tests.governor.steps import attempt, audit, cli, history
from tests.support import policy_file

ASK = [{"id": "payments", "tool": "pay", "action": "ask", "reason": "Money moves."}]
ONCE = [{"tool": "pay", "calls": 1}]
PAY = Call("pay", {"amount": 5}, "call")


def approve(ticket):
    result = cli(*re.search(r"`harness (approve \w+)`", ticket.message)[1].split())
    assert result.exit_code == 0, result.output
    return result.output


def test_one_approval_covers_one_exact_call(governed):
    governor = governed(rules=ASK)
    assert "amount: 5" in approve(attempt(governor, "pay", amount=5))
    assert not attempt(governor, "pay", amount=500).released
    assert attempt(governor, "pay", amount=5).released
    assert audit(governor)["user_approval_state"]["approval_ref"].startswith("harness approve")
    assert not attempt(governor, "pay", amount=5).released


def test_a_grant_reaches_a_later_run_but_not_another_policy_or_folder(governed, tmp_path):
    approve(attempt(governed(rules=ASK), "pay", amount=5))
    assert not attempt(governed(rules=ASK, limits=ONCE), "pay", amount=5).released
    governor = governed(rules=ASK)
    assert governor.needs_approval(governor.decide(Call("pay", {"amount": 5}, cwd=str(tmp_path / "other"))))
    assert attempt(governor, "pay", amount=5).released


def test_only_one_of_many_takers_gets_a_grant():
    approvals.grant(approvals.find(approvals.request("sha256:" + "a" * 64, {"rules": ["r"]})))
    with ThreadPoolExecutor(8) as pool:
        taken = list(pool.map(lambda _: approvals.take("sha256:" + "a" * 64, ["r"]), range(32)))
    assert sum(map(bool, taken)) == 1


def test_a_grant_covers_neither_an_unseen_rule_nor_a_twin_id():
    fingerprint, twin = "sha256:" + "a" * 64, "sha256:" + "a" * 63 + "b"
    id = approvals.request(fingerprint, {"rules": ["r"]})
    with pytest.raises(HarnessError, match="Another call"):
        approvals.request(twin, {"rules": ["r"]})
    approvals.grant(approvals.find(id))
    assert not approvals.take(twin, ["r"])
    assert not approvals.take(fingerprint, ["r", "untrusted-target"])
    assert approvals.take(fingerprint, ["r"])


def test_a_grant_expires(governed, monkeypatch):
    governor = governed(rules=ASK)
    approve(attempt(governor, "pay", amount=5))
    later = time.time() + approvals.GRANT_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not attempt(governor, "pay", amount=5).released


def test_the_list_hides_secrets_and_terminal_codes(governed, home):
    key = "AKIA" + "Q7RT2WXY4ZLM9PDN"
    attempt(governed(rules=ASK), "pay", note=f"\x1b[2J\u202e {key}")
    listing = cli("approve").output
    assert "Money moves." in listing and "\\u202e" in listing
    assert not {"\x1b", "\u202e"} & set(listing)
    assert not any(key in path.read_text() for path in (home / ".phionyx/approvals").iterdir())


def test_an_unknown_or_dismissed_id_grants_nothing(governed):
    governor = governed(rules=ASK)
    attempt(governor, "pay", amount=5)
    (asked,) = approvals.waiting()
    assert cli("approve", "--dismiss", asked["id"]).exit_code == 0
    assert [cli("approve", id).exit_code for id in (asked["id"], "", "../x")] == [2, 2, 2]
    assert not attempt(governor, "pay", amount=5).released


@pytest.mark.anyio
async def test_limits_are_exact_while_people_think(governed):
    governor, tickets = governed(rules=ASK, limits=ONCE), []

    async def ask(ticket):
        await anyio.lowlevel.checkpoint()
        return Approval(True, "test")

    async def pay():
        tickets.append(await governor.admit(PAY, ask))

    async with anyio.create_task_group() as group:
        for _ in range(5):
            group.start_soon(pay)
    assert sum(ticket.released for ticket in tickets) == 1


@pytest.mark.anyio
@pytest.mark.parametrize("whole", [True, False])
async def test_a_call_cancelled_while_asking_is_recorded_once(governed, whole):
    governor = governed(rules=ASK)
    with anyio.CancelScope() as scope:

        async def ask(asked):
            nonlocal ticket
            ticket = asked
            scope.cancel()
            await anyio.sleep_forever()

        ticket = None
        await (governor.admit(PAY, ask) if whole else governor.resolve(governor.decide(PAY), ask))
    governor.finish(ticket, "cancelled")
    governor.seal()
    assert history(governor) == [("call", "defer", "cancelled")]
    assert approvals.waiting() == []


def test_a_hosts_yes_is_recorded_with_the_outcome(governed):
    governor = governed(rules=ASK, limits=ONCE)
    ticket = governor.decide(PAY)
    assert governor.delegate(ticket, "prompt")
    assert history(governor) == [("release", "defer", "pending")]
    assert audit(governor)["user_approval_state"] is None
    assert not governor.delegate(second := governor.decide(PAY), "prompt") and second.verdict == "block"
    governor.finish(ticket, "ok", governor.screen(ticket, "paid"))
    assert history(governor)[-1] == ("result", "release", "ok")
    assert audit(governor)["user_approval_state"]["approval_ref"] == "prompt"


def test_a_hosts_no_or_silence_gives_the_budget_back(governed):
    governor = governed(rules=ASK, limits=ONCE)
    ticket = governor.decide(PAY)
    assert governor.delegate(ticket, "prompt")
    governor.answered(ticket, False)
    assert audit(governor)["user_approval_state"]["approved"] is False
    assert governor.delegate(governor.decide(PAY), "prompt")
    governor.seal()
    assert history(governor)[1::2] == [("result", "block", "not_run"), ("result", "defer", "not_run")]


def test_every_rule_that_holds_a_call_is_named(governed):
    governor = governed(rules=[{"id": id, "action": "ask", "reason": f"Why {id}."} for id in ("one", "two")])
    assert governor.delegate(ticket := governor.decide(Call("pay", {})), "host")
    assert "Why one." in ticket.message and "Why two." in ticket.message


def test_a_grant_is_of_no_use_to_another_client(chain):
    policy = load_policy(policy_file(default="ask"))
    ada, bob = (Governor(policy, chain, name, "test", facts={"client": name}) for name in ("ada", "bob"))
    attempt(ada, "pay")
    assert "client ada" in cli("approve", approvals.waiting()[0]["id"]).output
    assert [attempt(each, "pay").released for each in (bob, ada)] == [False, True]
