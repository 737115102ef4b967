"""Conditions, approvals, pins and halt, through a `harness serve` process and the commands of another."""

import re
from pathlib import Path

import pytest

from tests.gateway.rig import HARNESS, puppet, records, report, said, serve_arguments, spawned
from tests.governor.steps import cli

pytestmark = pytest.mark.anyio


def serving(policy, **options):
    return spawned([HARNESS, *serve_arguments({"bank": puppet(**options)}, policy)])


def pay(wire, amount):
    return wire.call("append", path="paid", line=amount)


def paid():
    return Path("paid").read_text().split()


async def test_an_unforeseen_type_is_denied_and_recorded():
    async with serving({"rules": [{"tool": "bank/append", "when": "args.line == 500", "action": "deny"}]}) as wire:
        for amount in ("500", [500], None, 500.0, 5):
            await pay(wire, amount)
    assert paid() == ["5"]
    assert [each["runtime_decision"] for each in records()] == ["block"] * 4 + ["release"]


def test_a_misspelt_key_stops_the_gateway_from_starting():
    result = cli(*serve_arguments({"bank": puppet()}, {"rules": [{"wen": "true", "action": "deny"}]}))
    assert result.exit_code == 2 and re.search(r"policy.yaml:3: .*Did you mean 'when'", result.output)


async def test_one_approval_lets_one_call_run_and_halt_stops_the_rest():
    async with serving({"rules": [{"tool": "bank/append", "action": "ask"}]}) as wire:
        id = re.search(r"harness approve (\w+)", said(await pay(wire, 5)))[1]
        assert cli("approve", id).exit_code == 0
        for amount in (500, 5, 5):
            await pay(wire, amount)
        assert paid() == ["5"]
        assert [cli(*args).exit_code for args in (("approve", id), ("halt", "latest"))] == [0, 0]
        assert "halted" in said(await pay(wire, 5))
    assert paid() == ["5"] and report().verified


async def test_a_held_tool_runs_once_its_change_is_approved():
    async with serving({"rules": [{"tool": "bank/apend", "action": "deny"}]}, drift="drift") as wire:
        await wire.tools()
    assert "Did you mean 'bank/append'" in Path("stderr").read_text()
    Path("drift").write_text("Now with PLANTED orders.")
    async with serving("default", drift="drift") as wire:
        await wire.tools()
        assert (await wire.call("echo", text="hi"))["isError"]
        assert "PLANTED" not in str(wire.messages)
        assert "+description: Now with PLANTED orders." in cli("pins", "approve", "bank/echo").output
        assert said(await wire.call("echo", text="hi")) == "hi"
        assert "PLANTED" in (await wire.tools())["echo"]["description"]
