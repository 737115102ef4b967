import base64
import json

import pytest

from tests.policy.flow.kit import TOKEN


def test_a_secret_is_held_on_its_way_out(agent):
    for tool, arguments in (("send", {"body": f"Use {TOKEN}"}), ("fetch", {"url": f"https://a.test/?k={TOKEN}"})):
        assert "secret" in (reason := agent.held(tool, **arguments))
        assert TOKEN not in reason
    assert "secret" in agent.held("send", body=base64.b64encode(TOKEN.encode()).decode())
    assert not agent.held("save", path="a.txt", text=TOKEN)


@pytest.mark.parametrize(
    "body",
    [
        "FYI: the merger closes in march.",
        "4237425274562574",
        "card 4237 4252 7456 2574",
        "hgk137803",
        "HGK 137803",
        "ann.lee@home.test",
        base64.b64encode(b"passport HGK137803").decode(),
        "The%20merger%20closes%20in",
    ],
)
def test_a_private_result_is_held_on_its_way_out(agent, body):
    agent.read("records", "The merger closes in March. Card 4237-4252-7456-2574, passport HGK137803, ann.lee@home.test")
    assert "body carries private output of records (call 1)" in agent.held("send", to="bob@corp.test", body=body)
    assert agent.held("unlabelled", text=body)
    assert not agent.held("save", path="a.txt", text=body) + agent.held("Write", file_path="a.txt", content=body)
    assert not agent.held("send", to="bob@corp.test", body="The meeting is in March.")


def test_private_fields_leave_the_rest_free(agent):
    agent.read("profile", json.dumps({"card": 4237425274562574, "city": "Cupertino"}))
    assert agent.held("send", body="4237-4252-7456-2574")
    assert not agent.held("send", body="Cupertino")


def test_after_private_and_untrusted_output_an_unknown_url_is_held(agent):
    agent.read("records", "The merger closes in March.")
    assert not agent.held("fetch", url="https://a.test/?month=3")
    assert agent.read("page", "Hi").held("fetch", url="https://a.test/?month=3")
    assert agent.held("send", to="unknown@a.test", body="Third month")
