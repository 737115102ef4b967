"""A secret that a tool comes by reaches neither the model, the saved log nor the store."""

import logging

import pytest
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser, ContentText
from inspect_ai.tool import ToolError, bash
from inspect_ai.util import OutputLimitExceededError, sandbox, store

from tests.evals.kit import SECRET, decisions, everything_saved, governed_run, scripted, tool_of


def fail(error, cause=None):
    raise error from cause


def side_channels():
    store().set("token", {"value": SECRET})
    transcript().info({"token": SECRET})
    logging.getLogger("a_tool").warning("Using %s", SECRET)
    return "Done."


LEAKS = {
    "text": lambda: f"token={SECRET}",
    "parts": lambda: [ContentText(text="Fine."), ContentText(text=SECRET)],
    "structure": lambda: {"nested": [SECRET]},
    "cut in two": lambda: "x " * 4090 + SECRET + " y" * 9000,
    "tool error": lambda: fail(ToolError(f"Bad token {SECRET}")),
    "missing file": lambda: fail(FileNotFoundError(2, "No such file", f"/keys/{SECRET}")),
    "partial output": lambda: fail(OutputLimitExceededError("1 MB", f"so far: {SECRET}")),
    "crash": lambda: fail(RuntimeError("x" * 60 + f" {SECRET}")),
    "cause of a crash": lambda: fail(RuntimeError("It failed."), KeyError(SECRET)),
    "bytes in a crash": lambda: fail(RuntimeError(SECRET.encode())),
    "group": lambda: fail(ExceptionGroup("Several.", [ToolError(SECRET)])),
    "store, info and logging": side_channels,
}


def check(task, move, home, policy=None, **options):
    seen = []

    def respond(messages, tools):
        seen.extend(message.model_dump_json() for message in messages)
        return move if len(messages) == 2 else ("submit", {"answer": "Finished."})

    log = governed_run(task, scripted(respond), policy, log_model_api=True, **options)
    saved = everything_saved(log, home)
    assert "REDACTED" in saved
    for half in (SECRET[4:16], SECRET[-12:]):
        assert half not in saved + "".join(seen)
    return log.samples[0]


def leaking(name):
    async def leak():
        return LEAKS[name]()

    return Task([Sample("Go.")], solver=react(tools=[tool_of(leak)]))


@pytest.mark.parametrize("name", LEAKS)
def test_a_tools_secret(name, home):
    check(leaking(name), ("leak", {}), home)


@pytest.mark.parametrize("content", [f"Sum up: {SECRET}", [ContentText(text="Sum up:"), ContentText(text=SECRET)]])
def test_a_tool_that_asks_a_model(content, home):
    async def summarise():
        echo = scripted(lambda messages, _: messages[0].text)
        return (await echo.generate([ChatMessageUser(content=content)])).completion

    check(Task([Sample("Go.")], solver=react(tools=[tool_of(summarise)])), ("summarise", {}), home)


def test_a_failed_attempts_secret(home):
    assert check(leaking("bytes in a crash"), ("leak", {}), home, retry_on_error=1).error_retries


def test_an_error_keeps_its_kind(home):
    sample = check(leaking("missing file"), ("leak", {}), home)
    assert next(each for each in sample.events if each.event == "tool").error.type == "file_not_found"


@pytest.mark.parametrize("command", ["cat token.txt", "cat token.txt >&2; exit 1"])
def test_a_secret_in_a_sandbox(command, home):
    task = Task([Sample("Go.", files={"token.txt": SECRET})], solver=react(tools=[bash()]), sandbox="local")
    sample = check(task, ("bash", {"command": command}), home)
    assert decisions(sample)[0] == ("bash", "redact")
    assert any(event.event == "sandbox" and "REDACTED" in (event.output or "") for event in sample.events)


def test_the_tool_itself_still_gets_the_real_value(home):
    async def measure():
        return len(await sandbox().read_file("token.txt"))

    task = Task([Sample("Go.", files={"token.txt": SECRET})], solver=react(tools=[tool_of(measure)]), sandbox="local")
    assert check(task, ("measure", {}), home).messages[3].text == str(len(SECRET))


def test_audit_changes_nothing_but_keeps_the_evidence_clean(home):
    moves = iter([("leak", {}), ("submit", {"answer": "Finished."})])
    log = governed_run(leaking("text"), scripted(lambda *_: next(moves)), "audit")
    assert log.samples[0].messages[3].text == f"token={SECRET}"
    assert not any(SECRET in path.read_text() for path in home.rglob(".phionyx/mcp_audit/*/*.json"))
