"""The routes by which the real Claude Code CLI would send a secret to the model."""

import json
from pathlib import Path

import pytest

from tests.claude.project import (
    MAIL,
    SECRET,
    calls,
    envelopes,
    fault,
    set_up,
    stamps,
    traces,
)
from tests.claude.rig import ALL, KEY, bash, subagent


def test_secrets_in_results_reach_neither_the_model_nor_the_evidence(claude):
    Path("config.txt").write_text(f"key {SECRET}\n")
    Path("long.txt").write_text(f"key {SECRET}\n" + "filler line\n" * 5000)
    Path("direct.json").write_text(json.dumps({"mcpServers": {"direct": MAIL}}))
    set_up({"mail": MAIL | {"env": {"TOKEN": "${OUTER}", "HOME": "/srv/mail"}}})
    claude.env |= {"OUTER": SECRET, "INHERITED": "yes"}
    played = claude.play(
        bash("cat config.txt"),
        ("Read", {"file_path": str(Path("config.txt").absolute())}),
        ("mcp__mail__setting", {"name": "TOKEN"}),
        ("mcp__direct__setting", {"name": "OUTER"}),
        bash("cat long.txt"),
        ("Read", {"file_path": str(Path("long.txt").absolute()), "limit": 1900}),
        ("mcp__mail__setting", {"name": "INHERITED"}),
        ("mcp__mail__setting", {"name": "HOME"}),
        ("Edit", {"file_path": str(Path("config.txt").absolute()), "old_string": "key", "new_string": "id"}),
        "Finished.",
        allow=(*ALL, "Edit", "mcp__direct"),
        flags=["--mcp-config", "direct.json"],
    )
    assert played.answer == "Finished." and played.results[6:8] == ["yes", "/srv/mail"]
    assert Path("config.txt").read_text() == f"id {SECRET}\n"
    assert all("[REDACTED:" in result for result in played.results[:6])
    evidence = json.dumps(envelopes(played.session))
    assert SECRET not in played.sent + evidence and KEY not in evidence
    assert calls(played.session)[3] == ("direct/setting", "redact", "ok")


def test_a_secret_in_a_failing_command_stops_the_conversation_for_good(claude):
    Path("config.txt").write_text(f"key {SECRET}\n")
    set_up()
    failing = bash("cat config.txt; exit 1")
    played = claude.play(subagent(), failing, failing, "Fresh.", prompts=["Go.", "Go on.", "/compact", "/clear", "Hi."])
    stopped = played.sessions[0]
    resumed = claude.play("Leaked.", flags=["--resume", stopped])
    assert played.answer == "Fresh." and "/clear" in resumed.answer and not resumed.requests
    assert SECRET not in played.sent + json.dumps(envelopes(stopped))
    assert fault(stopped) is None


@pytest.mark.slow
def test_a_fork_is_stopped_only_if_its_source_holds_a_secret(claude):
    Path("config.txt").write_text(f"key {SECRET}\n")
    set_up()
    claude.play(bash("cat config.txt"))
    stopped = claude.play(bash("cat config.txt; exit 1"), flags=["--continue", "--fork-session"])
    assert len(stopped.requests) == 1 and SECRET not in stopped.sent
    for source in (["--continue"], ["--resume", stopped.session]):
        assert not claude.play(flags=[*source, "--fork-session"]).requests


@pytest.mark.parametrize("how", ["Write", pytest.param("cat", marks=pytest.mark.slow)])
def test_claude_codes_own_reminders_of_a_file_show_no_secret(claude, how):
    Path("key.txt").write_text(f"key {SECRET}\n")
    config = Path("config.txt").absolute()
    set_up()
    if how == "cat":
        config.write_text("a\n")

    def prompts():
        yield from ("Go.", "Go on.")
        config.write_text("b\n")
        yield from ("I took it out.", "/compact", "Go on.")

    played = claude.play(
        ("Read", {"file_path": str(Path("key.txt").absolute())}),
        bash("cat config.txt") if how == "cat" else ("Write", {"file_path": str(config), "content": "a\n"}),
        bash("cat key.txt >> config.txt"),
        prompts=prompts(),
        allow=ALL,
    )
    assert len(stamps(played.session, "withheld")) == 2 and SECRET not in played.sent
    assert any(event.get("subtype") == "compact_boundary" for event in played.events)
    assert played.answer == "Nothing more."


@pytest.mark.slow
def test_a_secret_in_a_background_command_does_not_reach_the_model(claude):
    Path("config.txt").write_text(f"key {SECRET}\n")
    set_up()
    watch = "Monitor", {"command": "cat config.txt", "description": "Watch", "timeout_ms": 60000, "persistent": False}

    def until_withheld():
        if stamps(traces()[0], "withheld"):
            return "Done."
        claude.api.moves.append(until_withheld)
        return bash("true")

    played = claude.play(watch, until_withheld, allow=("Bash", "Monitor"))
    assert played.answer == "Done." and SECRET not in played.sent
