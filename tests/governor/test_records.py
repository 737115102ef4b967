import json

import pytest

from harness.errors import StoreError
from harness.evidence.models import Envelope
from harness.policy import Call
from harness.values import digest
from tests.governor.steps import attempt, audit, history

KEY = "AKIA" + "Q7RT2WXY4ZLM9PDN"


def nested(depth):
    value = KEY
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.mark.parametrize(("depth", "released"), [(64, True), (65, False), (5000, False)])
def test_deep_arguments_are_decided_and_recorded(governed, depth, released):
    governor = governed()
    assert attempt(governor, "tool", a=nested(depth)).released == released
    assert history(governor)[-1][1] == ("release" if released else "block")
    assert KEY not in json.dumps(governor.envelopes)
    Envelope.model_validate(governor.envelopes[-1])


def test_inline_data_is_left_out_but_hides_no_text(governed):
    governor, arguments = governed(), {"a": ["data:image/png;base64,AAAA", "data:;base64,AA; rm -r src"]}
    attempt(governor, "tool", **arguments)
    shown = governor.envelopes[-1]["reasoning"]["model_proposed_action"]["arguments"]["a"]
    assert shown == ["[inline] data:image/png;base64,[4 characters]", "[inline] data:;base64,[2 characters]; rm -r src"]
    assert audit(governor)["tool_call_io_hash"]["input_hash"] == digest(arguments)


@pytest.mark.parametrize("mode", ["enforce", "audit"])
def test_no_part_of_a_secret_is_left_where_a_long_result_is_cut(governed, mode):
    governor = governed(mode=mode)
    for start in range(1965, 1985):
        governor.settle(ticket := governor.decide(Call("tool", {})))
        text = " " * start + KEY + " " * 5000
        governor.finish(ticket, "ok", governor.screen(ticket, text), text)
    assert KEY[:5] not in json.dumps(governor.envelopes)


@pytest.mark.parametrize("early", [True, False])
def test_a_check_that_raises_denies(governed, monkeypatch, early):
    governor = governed()
    monkeypatch.setattr(governor.policy, "facts" if early else "decide", lambda *_: 1 / 0)
    assert "governance-fault" in attempt(governor, "tool").message
    assert history(governor) == [("call", "block", "not_run")]


@pytest.mark.anyio
async def test_a_write_that_can_not_be_recorded_gets_no_ticket(governed, chain):
    governor = governed()
    chain.close()
    with pytest.raises(StoreError):
        await governor.admit(Call("tool", {}))


def test_once_a_record_has_failed_a_read_waits_for_its_own(governed, chain):
    governor = governed(tools={"look": {"effect": "read"}})
    governor.settle(ticket := governor.decide(Call("look", {})))
    chain.close()
    with pytest.raises(StoreError):
        governor.finish(ticket, "ok")
    with pytest.raises(StoreError):
        governor.settle(governor.decide(Call("look", {})))


def test_nothing_is_released_after_the_seal(governed):
    governor = governed(tools={"look": {"effect": "read"}})
    governor.seal()
    with pytest.raises(StoreError, match="sealed"):
        governor.settle(governor.decide(Call("look", {})))


def test_a_secret_in_a_reason_is_hidden(governed):
    governor = governed(tools={"open": {"paths": "path"}}, paths={"allow": ["ws"]})
    assert "[REDACTED:aws-key]" in attempt(governor, "open", path=f"/{KEY}").message
    assert KEY not in json.dumps(governor.envelopes)
