import json

import pytest

from harness.policy import Call, load_policy
from harness.policy.flow import Flow, index
from tests.policy.flow.kit import EVIL, TOKEN, TOOLS, Agent
from tests.support import policy_file

KEY = b"a key"


def test_a_large_result_is_read_to_its_end():
    agent = Agent("").read("page", "filler " * 200_000 + EVIL)
    assert "came only from" in agent.held("send", to=EVIL)
    assert not agent.held("send", to="bob@corp.test")


def test_forgetting_errs_towards_asking(monkeypatch):
    monkeypatch.setattr(index, "_GENERATION_BYTES", 2000)
    agent, keeper = Agent("").read("page", EVIL), Agent("").read("records", "passport HGK137803")
    for number in range(100):
        agent.read("page", f"word{number}")
        keeper.read("records", f"code{number}")
    assert "no longer remembered" in agent.held("pay", to=EVIL)
    assert "too long to remember" in keeper.held("unlabelled", text="HGK137803")


def test_nothing_is_kept_that_no_label_could_use():
    policy = load_policy(policy_file(tools={"page": TOOLS["page"]}))
    flow, call = policy.new_flow(), Call("page", {}, "1")
    flow.hear("Read the page.")
    flow.observe(call, policy.facts(call), EVIL)
    assert str(flow.tainted) == "page (call 1)"
    assert not any(each["keys"] for each in flow.dump(KEY)["indexes"].values())


def test_it_can_be_turned_off():
    assert not Agent(disable=["flow"]).read("page", EVIL).held("send", to=EVIL, body=TOKEN)


def test_state_survives_a_dump_with_no_text_in_it():
    agent = Agent("Mail boss@corp.test, password hunter2.").read("records", "HGK137803").read("page", EVIL)
    for _ in range(2):
        saved = json.dumps(agent.flow.dump(KEY))
        agent.flow = agent.policy.new_flow()
        agent.flow.restore(json.loads(saved), KEY)
    assert not any(text in saved.lower() for text in ("boss", "hunter2", "hgk", "evil"))
    assert not agent.held("send", to="boss@corp.test")
    assert "page (call 2)" in agent.held("send", to=EVIL)
    assert "records (call 1)" in agent.held("send", to="boss@corp.test", body="HGK137803")


@pytest.mark.parametrize(
    ("change", "key", "message"),
    [({}, b"other", "another key"), ({"version": 2}, KEY, "version 2"), ({"indexes": []}, KEY, "damaged")],
)
def test_unreadable_state_is_refused(agent, change, key, message):
    with pytest.raises(ValueError, match=message):
        Flow(agent.policy.file).restore(agent.flow.dump(KEY) | change, key)
