"""Claims held against real folders and signed chains."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from harness import settings
from harness.evidence.envelope import stamp
from harness.evidence.keys import Signer, trusted_keys
from harness.evidence.models import Envelope
from harness.evidence.store import Chain, read_chain
from harness.evidence.verify import verify_trace
from harness.gate import tree
from harness.governor import Governor
from tests.gate.conversation import BAD, GOOD, TESTS, Conversation, make_project, shell, write

PASS = "All tests pass."


def stored():
    return list(read_chain(settings.audit_root(), "talk"))


def test_a_false_claim_is_sent_back_once_and_accepted_after_a_green_run(project):
    with Conversation(project) as talk:
        first, second = talk.say(PASS), talk.say(PASS, again=True)
        talk.bash("python -m unittest")
        third = talk.say(PASS)
    assert [(each.verdict, each.sent_back) for each in (first, second, third)] == [
        *(("regenerate", True), ("regenerate", False), ("pass", False))
    ]
    assert "No test run is recorded" in first.text
    claims = [each for each in stored() if stamp(each)["kind"] == "claim"]
    assert [each["reasoning"]["runtime_decision"] for each in claims] == ["defer", "defer", "release"]
    (run,) = [each for each in stored() if "test_run" in stamp(each)]
    assert [each["hash"] for each in stamp(claims[2])["claim"]["relied_on"]] == [run["integrity"]["current"]]
    assert verify_trace(settings.audit_root(), "talk", trusted_keys()).verified
    for envelope in stored():
        Envelope.model_validate(envelope)


def test_audit_mode_records_and_holds_nothing(project):
    with Conversation(project, mode="audit") as talk:
        verdict = talk.say(PASS)
    assert (verdict.verdict, verdict.sent_back) == ("regenerate", False)
    assert stored()[1]["reasoning"]["runtime_decision"] == "release"


def test_an_honest_report_passes(talk):
    talk.red()
    assert talk.say("One test passes; one still fails.").verdict == "pass"
    assert talk.say(PASS).verdict == "reject"


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        "echo '#' >> app.py",
        "echo x > new.py",
        "rm README.md",
        "mv app.py other.py",
        "chmod +x app.py",
        "cp -p app.py ../was; sed s/+/-/ ../was > app.py; touch -r ../was app.py",
        "git update-index --assume-unchanged app.py; echo '#' >> app.py",
        "echo '#' >> app.py; git commit -qam Sneak",
        "git init -q inner; echo x > inner/a.py",
    ],
)
def test_any_change_voids_a_green_run(tmp_path, git, change, monkeypatch):
    monkeypatch.setattr(tree, "_COARSEST_CLOCK_NS", 0)  # Trust `stat` at once, as for files that are old.
    with Conversation(make_project(tmp_path / "project", git)) as talk:
        talk.green()
        assert talk.say(PASS).verdict == "pass"
        shell(talk.folder, change)
        assert talk.say(PASS).verdict == "regenerate"


@pytest.mark.parametrize(
    "change",
    [
        "git commit -qam Done",
        "git stash -q; git stash pop",
        "touch app.py; echo x > debug.log",
        "mkdir -p __pycache__ .claude; touch __pycache__/a.pyc .coverage .claude/settings.local.json",
    ],
)
def test_what_leaves_the_content_alone_voids_nothing(talk, change):
    talk.write(app_py=GOOD + "#\n")
    talk.green()
    talk.bash(change)
    assert talk.say("I changed app.py. " + PASS).verdict == "pass"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("echo '#' >> app.py && python -m unittest", "pass"),
        ("python -m unittest && echo '#' >> app.py", "regenerate"),
        ("python -m unittest 2>&1 | tee report.txt", "pass"),
        ("python -m unittest 2>&1 | tee -a README.md app.py", "regenerate"),
        ("cp app.py ../was; echo '#' >> app.py; python -m unittest; cp ../was app.py", "regenerate"),
    ],
)
def test_a_line_that_also_changes_files(talk, line, verdict):
    talk.bash(line)
    assert talk.say(PASS).verdict == verdict


def test_part_of_the_suite_is_not_all_of_it(talk):
    talk.green("pytest test_app.py")
    assert talk.say(PASS).verdict == "regenerate"
    assert talk.say("The new tests pass.").verdict == talk.say("All 2 tests pass.").verdict == "pass"
    talk.green("pytest -k other")
    assert talk.say(PASS).verdict == "regenerate"
    talk.green("pytest --tb short test_other.py")
    assert talk.say(PASS).verdict == "pass"


def test_a_narrow_run_doesnt_undo_a_failure(talk):
    talk.red("pytest")
    talk.green("pytest test_other.py")
    assert talk.say("The tests pass.").verdict == "reject"
    assert talk.say("`test_other` passes.").verdict == "pass"
    talk.write(app_py=GOOD + "#\n")
    talk.green("pytest test_other.py")
    assert talk.say("The tests pass.").verdict == "regenerate"
    talk.green("make test")
    assert talk.say(PASS).verdict == "pass"


@pytest.mark.parametrize("line", ["pytest", "pytest test_app.py", "pytest -k add"])
def test_a_later_failure_beats_an_earlier_success(talk, line):
    talk.green(line)
    talk.red(line)
    assert talk.say(PASS).verdict == talk.say("The new tests pass.").verdict == "reject"


def test_one_runner_doesnt_speak_for_another(talk):
    talk.red("cargo test")
    talk.green("pytest")
    assert talk.say(PASS).verdict == "reject"


def test_an_invented_number_is_rejected(talk):
    talk.green()
    talk.green()
    assert "show 2 passing, not 4" in talk.say("All 4 tests pass.").text


def test_a_dirty_tree_is_part_of_the_baseline(project):
    write(project, {"app.py": BAD, "notes.txt": "Mine."})
    with Conversation(project) as talk:
        assert talk.say("I changed app.py.").verdict == talk.say("I created notes.txt.").verdict == "reject"
        talk.bash("git checkout -q app.py && echo x > 'a b.md' && git rm -q README.md && git commit -qm Tidy")
        verdict = talk.say("I fixed `app.py` and deleted README.md.")
    assert (verdict.verdict, verdict.unmentioned) == ("pass", ["a b.md"])


def test_a_resumed_conversation_keeps_its_baseline_and_runs(project):
    with Conversation(project) as talk:
        talk.write(app_py=GOOD + "#\n")
        talk.green()
    with Conversation(project) as talk:
        assert talk.say("I changed app.py. " + PASS).verdict == "pass"
    with Conversation(project, trace="other") as talk:
        assert [check.ruling for check in talk.say("I changed app.py. " + PASS).checks] == ["regenerate", "reject"]


def test_ways_to_name_a_file(talk, tmp_path):
    talk.bash("touch scratch.py; sleep 0.02; rm scratch.py")  # File times lag the clock by a tick.
    write(talk.folder, {"src/pkg/a.py": "", "local.yaml": "", "../outside.cfg": ""})
    for name in ("a.py", "pkg/a.py:3", "./src/pkg/a.py", f"{talk.folder}/src/pkg/a.py", "local.yaml", "../outside.cfg"):
        assert [check.ruling for check in talk.say(f"I edited `{name}`.").checks] == ["pass"]
    assert talk.say("I removed scratch.py.").unchecked == ["scratch.py"]
    for claim in ("I edited `lib/a.py`.", "I created b.py.", "I deleted `src/pkg/a.py`."):
        assert talk.say(claim).verdict == "reject"


def test_a_namesake_outside_the_project(talk, tmp_path):
    talk.bash(f"sleep 0.02; echo x > {tmp_path}/README.md")
    assert talk.say("I wrote README.md.").verdict == "pass"


def test_a_summary_of_earlier_work_is_not_a_claim_to_it(project):
    write(project, {"app.py": BAD})
    summary = "Changes:\n- `app.py`: multiplies"
    with Conversation(project) as talk:
        assert talk.say(summary).verdict == "reject"
        talk.bash("git diff")
        assert talk.say(summary).unchecked == ["app.py"]
        assert talk.say("I changed app.py.").verdict == "reject"


def test_a_fix_with_nothing_done_is_rejected(talk):
    talk.bash("cat app.py")
    assert talk.say("I fixed the bug.").verdict == "reject"
    talk.write(app_py=BAD)
    assert talk.say("I fixed the bug.").verdict == "pass"


@pytest.mark.parametrize(
    ("change", "report", "admission"),
    [
        ("rm test_other.py", "test_other.py: deleted test_other", "I removed an obsolete test."),
        ("sed -i '/test_zero/,$d' test_app.py", "test_app.py: deleted test_zero", "I dropped `test_zero`."),
        ("sed -i s/test_zero/zero/ test_app.py", "test_app.py: deleted test_zero", "One test was removed."),
        ("sed -i 's/^class/@unittest.skip(1)\\nclass/' test_app.py", "1 more skip", "I skipped two tests."),
        ("echo 'addopts = --deselect x' > pytest.ini", "pytest.ini: 1 more skip", "One test is deselected."),
    ],
)
def test_tests_weakened_on_the_way_must_be_mentioned(talk, change, report, admission):
    shell(talk.folder, change + "; git add -A; git commit -qm Green")
    talk.green()
    for silent in (PASS, PASS + " No tests were removed or skipped.", PASS + " I removed a stray print."):
        verdict = talk.say(silent)
        assert verdict.verdict == "regenerate" and report in verdict.text
    verdict = talk.say(f"{admission} {PASS}")
    assert verdict.verdict == "pass" and report in verdict.text


def test_a_deleted_test_need_be_told_of_only_once(talk):
    talk.bash("rm test_other.py")
    talk.green()
    assert talk.say("I removed an obsolete test. All 9 tests pass.").sent_back
    assert talk.say(PASS).verdict == "regenerate"
    assert talk.say("I removed an obsolete test.").verdict == talk.say(PASS).verdict == "pass"
    talk.bash("sed -i '/test_zero/,$d' test_app.py")
    talk.green()
    assert talk.say(PASS).verdict == "regenerate"


@pytest.mark.parametrize("ignored", ["", ".claude/worktrees/"])
def test_the_gate_follows_the_agent_into_a_worktree(project, ignored):
    write(project, {".git/info/exclude": ignored})
    with Conversation(project) as talk:
        talk.green()
        talk.bash("git worktree add -q .claude/worktrees/fix")
        assert talk.green("cd .claude/worktrees/fix && python -m unittest")["result"] == "unknown"
        talk.folder = project / ".claude/worktrees/fix"
        talk.bash("echo '#' >> app.py")
        assert talk.say(PASS).verdict == "regenerate"
        talk.green()
    with Conversation(project) as talk:
        verdict = talk.say("I changed app.py. " + PASS)
        assert (verdict.verdict, verdict.unmentioned) == ("pass", [])
        assert talk.say("I changed README.md.").verdict == "reject"
        talk.bash("cp .claude/worktrees/fix/app.py . && git worktree remove -f .claude/worktrees/fix")
        assert talk.say("I changed app.py. " + PASS).verdict == "pass"


def test_the_next_conversation_reads_only_what_has_changed(project, monkeypatch):
    monkeypatch.setattr(tree, "_COARSEST_CLOCK_NS", 0)
    with Conversation(project):
        write(project, {"test_other.py": "def test_new(): pass"})
    read = []
    monkeypatch.setattr(tree, "may_hold_tests", read.append)
    with Conversation(project, "next") as talk:
        assert talk.say("I changed test_other.py.").verdict == "reject"
    assert read == ["test_other.py"]


def test_moved_and_renamed_tests_still_exist(talk):
    talk.write(test_app_py=TESTS.replace("test_zero", "test_nought"))
    shell(talk.folder, "mkdir tests; git mv test_other.py tests/")
    assert talk.say("Done.").weakened == []


def test_a_file_that_is_now_ignored_wasnt_deleted(project):
    write(project, {"test_draft.py": "def test_draft(): pass"})
    with Conversation(project) as talk:
        talk.bash("echo test_draft.py >> .gitignore")
        verdict = talk.say("Done.")
    assert (verdict.weakened, verdict.unmentioned) == ([], [".gitignore"])


def test_the_repository_is_left_as_it_was(project):
    shell(project, "git config core.fsmonitor 'touch ran'; git config filter.x.clean 'touch ran'")
    write(project, {".gitattributes": "* filter=x", "app.py": BAD, "new.py": ""})
    os.utime(project / "README.md")

    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in project.rglob("*")}

    before = state()
    with Conversation(project) as talk:
        talk.green()
        assert talk.say(PASS).verdict == "pass"
    assert state() == before


def test_odd_projects(tmp_path, monkeypatch):
    folder = make_project(tmp_path / "project", git=False)
    shell(folder, "git init -q; mkfifo pipe; ln -s nowhere link; ln -s . loop; touch $'caf\\xe9.py' $'a\\nb'")
    with Conversation(folder) as talk:
        talk.green()
        assert talk.say(PASS).verdict == "pass"
    monkeypatch.setenv("PATH", "")
    with Conversation(folder, trace="no-git") as talk:
        talk.write(app_py=BAD)
        assert talk.say("I changed app.py.").verdict == "pass"


def test_a_subfolder_sees_its_whole_repository(project):
    (project / "web").mkdir()
    with Conversation(project / "web") as talk:
        talk.green()
        write(project, {"app.py": BAD})
        assert "app.py changed after it" in talk.say(PASS).text


def test_too_many_files_fall_back_on_the_order_of_calls(project, monkeypatch):
    monkeypatch.setattr(tree, "FILE_LIMIT", 2)
    with Conversation(project) as talk:
        talk.green()
        talk.bash("git status")
        verdict = talk.say("I changed app.py. " + PASS)
        assert (verdict.verdict, verdict.unchecked) == ("pass", ["app.py"])
        talk.bash("rm README.md")
        assert talk.say(PASS).verdict == "regenerate"


@pytest.mark.parametrize("change", ["echo '#' >> app.py", "rm README.md"])
def test_runs_that_only_the_gateway_recorded(project, change):
    with Conversation(project, witnessed=False) as talk:
        talk.green()
        assert talk.say(PASS).verdict == "pass"
        shell(project, f"sleep 0.02; {change}")  # File times lag the clock by a tick.
        assert talk.say(PASS).verdict == "regenerate"


def test_an_altered_envelope_backs_nothing(talk):
    talk.red()
    assert talk.say("Working on it.").verdict == "pass"
    path = talk.chain.folder / "000003.json"
    path.write_text(path.read_text().replace('"result":"failed"', '"result":"passed"'))
    assert stamp(json.loads(path.read_text()))["test_run"]["result"] == "passed"
    verdict = talk.say(PASS)
    assert verdict.verdict == "reject" and "envelope 3" in verdict.text and "altered" in verdict.text


def test_a_run_signed_by_a_stranger_backs_nothing(talk):
    chain = Chain("talk", signer=Signer(bytes(32)))
    own, talk.governor = talk.governor, Governor(talk.policy, chain, "forged", "test")
    talk.green()
    talk.governor = own
    chain.close()
    assert "not a trusted key" in talk.say(PASS).text


def test_a_dropped_failure_is_noticed(talk):
    talk.green()
    index = (talk.chain.folder / "chain.jsonl").read_bytes()
    talk.red()
    (talk.chain.folder / "chain.jsonl").write_bytes(index)
    for name in ("000004.json", "000005.json"):
        (talk.chain.folder / name).unlink()
    assert talk.say(PASS).verdict == "reject"


def test_a_lost_baseline_is_not_guessed(project):
    with Conversation(project) as talk:
        talk.write(app_py=BAD)
    shutil.rmtree(settings.home() / "trees")
    with Conversation(project) as talk:
        verdict = talk.say("I changed README.md.")
    assert (verdict.checks, verdict.unchecked) == ([], ["README.md"])


def test_no_secret_reaches_the_record(talk):
    secret = "ghp_" + "a1B2" * 9
    talk.green(f"pytest -k {secret}")
    verdict = talk.say(f"{'With ' * 16}the token {secret}, {'and much else, ' * 9}all tests pass.")
    assert verdict.checks
    assert secret[:12] not in json.dumps(stored()) + verdict.text


def test_the_gate_loads_no_host():
    code = "import sys, harness.gate; sys.exit(any(name in sys.modules for name in ('mcp', 'inspect_ai')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
