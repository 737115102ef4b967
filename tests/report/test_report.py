import json
import os
import sys
from pathlib import Path

import pytest
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.tool import think
from playwright.sync_api import expect

from harness import govern
from harness.cli import shared
from harness.evidence.store import Chain
from harness.report.page import page
from harness.report.sections import Bars, Scatter, Section, as_json
from tests.browser import browser
from tests.evidence.chains import SIGNER, call, cli, foreign, load, open_run, ours, save
from tests.support import playing, policy_file, run

HOSTILE = '</td><script>document.title="run"</script><img src="x.png">[red]\x1b[2J\u202e'
SPELT_OUT = '</td><script>document.title="run"</script><img src="x.png">[red]\\x1b[2J\\u202e'


def report(*args):
    ran = cli("report", *args, "--audit-root", "store", "--json")
    assert ran.exit_code == 0, ran.output
    sections = json.loads(ran.stdout)["sections"]
    return {
        each["title"]: [{key: value for key, value in row.items() if value} for row in each["rows"]]
        for each in sections
    }


def hostile_trace():
    chain = Chain("t", Path("store"), SIGNER)
    run = open_run(chain)
    call(run, HOSTILE, {"text": HOSTILE}, rule=HOSTILE)
    call(run, "mail/send", kind="release", id="c")
    call(run, "mail/send", kind="result", id="c")
    call(run, "mail/send", kind="release")
    run.write("seal", "Run sealed.")
    chain.close()


def test_each_call_counts_once_by_rule_and_by_tool():
    hostile_trace()
    found = report("--key", SIGNER.public)
    assert found["Runs"][0]["evidence"] == "verified"
    assert found["Decisions by tool"] == [{"tool": HOSTILE, "blocked": 1}, {"tool": "mail/send", "released": 2}]
    assert found["Decisions by rule"] == [{"rule": HOSTILE, "blocked": 1}, {"rule": "(no rule)", "released": 2}]
    assert found["Refusals"][0]["where"] == "envelope 2"


def test_a_converted_log_gives_the_counts_of_its_trace_and_damage_is_shown():
    folder = ours("store")
    foreign("store")
    cli("convert", "--trace", "t", "--audit-root", "store", "--task", "x")
    save(folder, load(folder)[:-1])
    found = report("logs/x/t.eval", "t", "--trace", "f", "--key", SIGNER.public)
    assert [row["evidence"] for row in found["Runs"]] == ["verified", "NOT VERIFIED", "verified, no seal"]
    assert "B: run run-1 has no seal" in cli("report", "f", "t", "--audit-root", "store", "--key", SIGNER.public).stdout
    counts = {"calls": 4, "released": 2, "blocked": 2}
    assert found["Tool calls"] == [
        {"run": "A", **counts},
        {"run": "B", **counts},
        {"run": "C", "calls": 3, "released": 3},
    ]


def test_runs_with_and_without_a_policy_are_compared():
    @scorer(metrics=[mean()])
    def thought():
        async def score(state, target):
            return Score(value=int(not any(getattr(message, "error", None) for message in state.messages)))

        return score

    def logged(**policy):
        task = Task(dataset=[Sample("Go.")], solver=react(tools=[think()], submit=False), scorer=thought())
        task = govern(task, policy_file(**policy)) if policy else task
        return run(task, playing(("think", {"thought": "Hm."})), log_dir="memory://reports").location

    rules = [{"id": "no-thinking", "tool": "think", "action": "deny", "reason": "No."}]
    found = report(logged(), logged(rules=rules), logged(rules=rules, mode="audit"))
    assert [row["evidence"] for row in found["Runs"]] == ["none", "verified", "verified"]
    assert found["Decisions by tool"] == [
        {"tool": "think", "run": "A", "ungoverned": 1},
        {"tool": "think", "run": "B", "blocked": 1},
        {"tool": "think", "run": "C", "would stop": 1},
    ]
    assert {row["rule"] for row in found["Decisions by rule"]} == {"no-thinking"}
    assert {"metric": "thought: mean", "A": 1, "C": 1} in found["Scores"]
    assert {"sample": "1", "scorer": "thought", "A": 1, "C": 1} in found["Samples whose scores differ"]


def test_tool_text_stays_text_in_the_terminal():
    hostile_trace()
    shown = cli("report", "t", "--audit-root", "store").stdout
    assert SPELT_OUT in shown
    assert "\x1b" not in shown and "\u202e" not in shown


def test_the_page_draws_its_charts_and_tool_text_stays_text():
    hostile_trace()
    assert cli("report", "t", "--audit-root", "store", "--html", "out/report.html").exit_code == 0
    odd = Section(HOSTILE, (HOSTILE, "x", "y"), [[HOSTILE, 1, 20.5], ["none", None, float("nan")]], Scatter("x", "y"))
    Path("out/odd.html").write_text(page("Governance report", [odd]), encoding="utf-8")
    with browser() as tab:
        for name in ("odd", "report"):
            tab.goto(Path(f"out/{name}.html").absolute().as_uri())
            expect(tab.get_by_role("cell", name=SPELT_OUT, exact=True).first).to_be_visible()
            assert (tab.title(), tab.locator("script, img").count()) == ("Governance report", 0)
            assert tab.locator("circle").count() == (name == "odd")
        blocked, released = (
            bar.bounding_box()["width"] for bar in tab.locator("section:has-text('by tool') .bar i").all()
        )
        assert released == pytest.approx(2 * blocked, abs=1) and blocked > 100
        assert tab.problems == []


def test_missing_numbers_are_valid_json_and_draw_nothing():
    section = Section("Scores", ("metric", "A"), [["mean", float("nan")], ["max", None]], Bars(["A"], stacked=False))
    assert json.dumps(as_json([section]), allow_nan=False).count("null") == 2
    assert "nan" not in page("Scores", [section])


def test_traces_lists_the_latest_first():
    assert "No traces" in cli("traces", "--audit-root", "store").stdout
    folders = [ours("store", "sealed"), ours("store", "open"), foreign("store", turns=(4, 9))]
    save(folders[1], load(folders[1])[:2])
    Chain("empty", Path("store"), SIGNER).close()
    for time, folder in enumerate(folders):
        os.utime(folder / "chain.jsonl", (time, time))
    rows = json.loads(cli("traces", "--audit-root", "store", "--json").stdout)
    assert [(row["trace"], row["envelopes"], row["end"]) for row in rows] == [
        ("f", 2, "no seals"),
        ("open", 2, "open"),
        ("sealed", 8, "sealed"),
    ]
    assert "example.host" in cli("traces", "--audit-root", "store").stdout


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("eval-a", 0, "4 envelopes"),
        ("eval-ab", 0, "8 envelopes"),
        ("latest", 0, "12 envelopes"),
        ("eval", 2, "2 traces start with 'eval'"),
        ("trace-onw", 2, "Did you mean 'trace-one'?"),
        ("zzz", 2, "The latest: 'trace-one'"),
    ],
)
def test_a_trace_is_named_by_a_prefix_or_latest(name, status, said):
    for runs, trace in enumerate(("eval-a", "eval-abc", "trace-one"), 1):
        os.utime(ours("store", trace, runs) / "chain.jsonl", (runs, runs))
    ran = cli("verify", "--trace", name, "--audit-root", "store", "--key", SIGNER.public)
    assert (ran.exit_code, said in ran.output) == (status, True)


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_progress_in_a_terminal(monkeypatch, capsys, terminal):
    monkeypatch.setattr(shared, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(shared.progress(range(5), 5)) == list(range(5))
    out, err = capsys.readouterr()
    assert (out, "5/5" in err) == ("", terminal)
