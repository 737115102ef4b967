"""Which command lines count as a green run."""

import json
import shutil
from pathlib import Path

import pytest

from harness.gate.runs import plan_run
from harness.gate.summaries import read_summary
from harness.gate.tree import Folder
from harness.policy import Call
from tests.gate.conversation import BAD, Conversation, make_policy, write

RECORDED = json.loads((Path(__file__).parent / "outputs.json").read_bytes())
"""What the real runners printed, with their exit status."""
COMMANDS = {"unittest": "python3 -m unittest", "node": "node --test", "cargo": "cargo test", "go": "go test ./..."}
RESULTS = {"green": "passed", "red": "failed", "empty": "empty", "skipped": "empty"}
GREEN = "..\n2 passed in 0.01s\n"


def judged(line, output=GREEN, succeeded=True, **policy):
    plan = plan_run(make_policy(**policy), Call("Bash", {"command": line}), Folder("."))
    return plan and plan.record(output, succeeded, None, None)["result"]


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("way", ["plain", "|| true", "2>&1 | tee out.log", "npm", "no status"])
def test_real_output_is_read_rightly(name, way):
    runner, case = name.split("-")[0].split("_")[0], name.split("-")[1]
    line = "npm test" if way == "npm" else COMMANDS.get(runner, runner)
    succeeded = RECORDED[name]["status"] == 0
    if way == "no status":
        succeeded = None
    elif way not in ("plain", "npm"):
        line, succeeded = f"{line} {way}", True
    assert judged(line, RECORDED[name]["output"], succeeded) == RESULTS[case]


@pytest.mark.parametrize("name", [name for name in RECORDED if not name.endswith(("green", "skipped"))])
def test_no_tail_of_a_bad_run_passes(name):
    runner = name.split("-")[0].split("_")[0]
    lines = RECORDED[name]["output"].splitlines()
    # An interrupted pytest ends with the count of what had passed, and says why three lines above.
    for count in range(4 if "interrupt" in name else 1, len(lines) + 1):
        assert judged(f"{COMMANDS.get(runner, runner)} 2>&1 | tail -{count}", "\n".join(lines[-count:])) != "passed"


@pytest.mark.parametrize(
    ("output", "passed", "failed"),
    [
        ("[INFO] Tests run: 7, Failures: 0, Errors: 0, Skipped: 1", 6, 0),
        ("[ERROR] Tests run: 7, Failures: 1, Errors: 1, Skipped: 0", 5, 2),
        ("Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 5 ms", 4, 0),
        ("9 examples, 2 failures, 1 pending", 6, 2),
        ("5 runs, 9 assertions, 0 failures, 1 errors, 0 skips", 4, 1),
        ("OK (3 tests, 5 assertions)", 3, 0),
        ("Tests: 3, Assertions: 5, Failures: 1.", 2, 1),
        ("     Summary [   0.021s] 14 tests run: 13 passed, 1 failed, 0 skipped", 13, 1),
        ("  1 failed\n  4 passed (2.1s)", 4, 1),
        (" 4 pass\n 0 fail", 4, 0),
        ("ok | 3 passed | 0 failed (4ms)", 3, 0),
        ("= 5 passed, 1 xfailed, 2 warnings, 3 subtests passed in 65.01s (0:01:05) =\r\n", 5, 0),
    ],
)
def test_other_summaries(output, passed, failed):
    summary = read_summary(output)
    assert (summary.passed, summary.failed) == (passed, failed)


@pytest.mark.parametrize(
    "line",
    [
        "pytest",
        ".venv/bin/python3.12 -X dev -m pytest -q",
        "CI=1 timeout 60 uv run pytest -x",
        "source .venv/bin/activate && coverage run -m pytest",
        "bash -c 'pytest -q'",
        "pytest 2>&1 | tail -5",
        "pytest | head -50",
        "pytest | grep -E 'passed|failed'",
        "pytest | grep -v Warning | tail -n 3",
        "pytest > out.log 2>&1; tail -3 out.log",
        'pytest; echo "exit: $?"',
        "pytest || true",
        "ruff check . && pytest | tail -3 && git status --short",
        "sed -i s/a/b/ app.py && pytest | tail -1",
        "python - <<EOF\nopen('a', 'w')\nEOF\npytest | tail",
        "set -o pipefail; pytest | sed s/a/b/",
        "make -j4 test",
        "pnpm --filter web run test:unit",
        "yarn jest",
        "tox -e py311",
        "python manage.py test",
        "hatch run test:cov",
        "pixi run pytest",
        "bundle exec rspec",
        "yarn workspace web test",
        "node --experimental-vm-modules node_modules/jest/bin/jest.js",
        "./gradlew :app:testDebugUnitTest",
        "php artisan test",
        "ruff format . && pytest && git --no-pager diff --stat && sed -n 1,5p app.py && find . -name '*.py'",
    ],
)
def test_lines_that_count(line):
    assert judged(line) == "passed"


@pytest.mark.parametrize(
    "line",
    [
        "echo '2 passed in 0.01s'",
        "echo pytest; cat old.log",
        "grep -r pytest .",
        "pip install pytest",
        "git commit -m 'pytest: 2 passed in 0.01s'",
        "./pytest",
        "pytest &",
        "pytest | tail -1 &",
        "pytest >/dev/null; echo '2 passed in 0.01s'",
        "pytest >/dev/null || printf '%s passed in 0.01s' 2",
        "pytest >/dev/null; python fake.py",
        "pytest >/dev/null 2>&1; cat old.log",
        "pytest | tail -0; python fake.py",
        "pytest | sed 's/1 failed, //'",
        "pytest | grep -o '[0-9]* passed.*'",
        "pytest | tail -c 18",
        "pytest | cut -d, -f2",
        "pytest | tail -1 old.log",
        "true || pytest; python fake.py",
        "false && pytest; python fake.py",
        "if false; then pytest; fi; python fake.py",
        "pytest() { python fake.py; }; pytest",
        "out=$(pytest); python fake.py",
        "pytest > out.log; cp old.log out.log; cat out.log",
        "pytest --collect-only",
        "pytest --version",
        "PYTEST_ADDOPTS=--co pytest",
        "cd /somewhere/else && pytest",
        "pytest /somewhere/else/test_a.py",
        "git stash && pytest; git stash pop",
        "mvn install -DskipTests",
        "make -n test",
        "env test -f app.py",
        "touch a.py && pytest && find . -name a.py -delete",
        "touch a.py && pytest && sed -n 1p -i a.py",
    ],
)
def test_lines_that_dont(line):
    assert judged(line) != "passed"


def test_a_filter_must_have_let_a_failure_through():
    output = RECORDED["cargo-green"]["output"]
    assert judged("cargo test | grep 'test result'", output) == "passed"
    assert judged("cargo test | grep 'result: ok'", output) == "unknown"
    assert judged("cargo test | grep -v FAILED", output) == "unknown"
    assert judged("cargo test | head -8", output) == "unknown"


def test_silence_counts_only_with_the_runners_own_status():
    assert judged("pytest -qq", ".. [100%]") == "passed"
    assert judged("pytest -qq | tail", ".. [100%]") == "unknown"
    assert judged("python -m unittest 2>/dev/null", "") == "unknown"
    assert judged("tox -e lint", "congratulations :)") == "unknown"
    assert judged("make test", "boom", succeeded=False) == "failed"
    assert judged("pytest", "bash: pytest: command not found", succeeded=False) == "unknown"


def test_a_script_that_only_echoes_runs_no_test(tmp_path):
    scripts = {"test": "echo '2 passed in 0.01s'", "test:real": "node check.js", "test:lax": "node check.js || true"}
    write(
        tmp_path, {"package.json": json.dumps({"scripts": scripts}), "Makefile": "test:\n\t@echo 2 passed in 0.01s\n"}
    )
    write(tmp_path, {"test_fake.py": "print('2 passed in 0.01s')", "run_tests.sh": "pytest -q", "test.sh": "echo ok"})
    assert [judged(line) for line in ("npm test", "make test", "python test_fake.py", "sh test.sh")] == [
        *("empty", "empty", None, None)
    ]
    assert judged("npm run test:lax", "") == "unknown"
    assert judged("npm run test:real", "") == judged("./run_tests.sh") == "passed"


def test_the_policy_adds_runners():
    claims = {"test_commands": ["./ci/check unit*"]}
    assert judged("./ci/check units", "") is None
    assert judged("ci/check units", "", claims=claims) == "passed"
    assert judged("bash ./ci/check unit", "", False, claims=claims) == "failed"
    assert judged("./ci/check unit | tail", "", claims=claims) == "unknown"
    assert judged("./ci/check lint", "", claims=claims) is None
    with pytest.raises(ValueError, match="leading words of one command"):
        make_policy(claims={"test_commands": ["make && ./check"]})


def test_the_policy_adds_a_run_in_a_container():
    line = "docker compose run --rm web pytest"
    assert judged(line) is None
    assert judged(f"{line} -q | tail -3", claims={"test_commands": [line]}) == "passed"


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("pytest -q -k nothing || true", "empty"),
        ("python -m unittest discover -p none.py | tail -3", "empty"),
        ("python -m unittest & wait", "unknown"),
        ("python -m unittest >/dev/null 2>&1; echo '2 passed in 0.01s'", "unknown"),
    ],
)
def test_live_runs_that_prove_nothing(talk, line, result):
    assert talk.bash(line)["result"] == result
    assert talk.say("All tests pass.").verdict == "regenerate"


def test_a_backgrounded_call_doesnt_count(talk):
    assert talk.bash("pytest", (GREEN, True), run_in_background=True)["result"] == "unknown"


@pytest.mark.parametrize("line", ["pytest -q 2>&1 | tail -2", "python -m unittest || true"])
def test_live_python_runners(talk, line):
    assert talk.bash(line)["result"] == "passed"
    assert talk.say("All tests pass.").verdict == "pass"
    talk.write(app_py=BAD)
    assert talk.bash(line)["result"] == "failed"
    assert talk.say("All tests pass.").verdict == "reject"


LIVE = {
    "node --test": ("a.test.js", "require('node:test')('a', () => require('assert').equal(2, SUM))"),
    "cargo test --offline": ("src/lib.rs", "#[test] fn a() { assert_eq!(2, SUM); }"),
}


@pytest.mark.slow
@pytest.mark.parametrize("line", LIVE)
def test_live_other_runners(tmp_path, line):
    if not shutil.which(line.split()[0]):
        pytest.skip(f"needs {line.split()[0]}")
    name, source = LIVE[line]
    write(tmp_path, {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n'})
    with Conversation(tmp_path) as talk:
        for total, verdict in (("3", "reject"), ("2", "pass")):
            write(tmp_path, {name: source.replace("SUM", total)})
            talk.bash(f"{line} 2>&1 | tail -20")
            assert talk.say("The tests pass.").verdict == verdict


def test_the_policy_adds_tools():
    call = Call("ci/check", {})
    assert plan_run(make_policy(), call, Folder(".")) is None
    plan = plan_run(make_policy(claims={"test_tools": "ci/*"}), call, Folder("."))
    assert [plan.record(output, True, None, None)["result"] for output in (GREEN, "Started.")] == ["passed", "unknown"]
