"""`harness/governed`, and the options of Inspect that must not turn governance off."""

import shutil
from pathlib import Path

import pytest
from inspect_ai import eval_retry, eval_set
from inspect_ai.agent import react
from inspect_ai.analysis import samples_df
from inspect_ai.approval import ApprovalPolicy, auto_approver
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.review import Review, ReviewPolicy, reviewer

from harness import HarnessError, govern, governance_server
from harness.errors import ConfigError
from harness.evals import internals
from tests.evals.kit import NO_SEND, READ, SEND, Office, decisions, governed_run, verified
from tests.support import ROOT, command, playing, policy_file, run


@reviewer
def let_through():
    async def review(*_, **__):
        return Review(decision="continue")

    return review


@pytest.mark.parametrize(
    "options",
    [
        lambda _: {"approval": [ApprovalPolicy(auto_approver(), "*")]},
        lambda _: {"review": [ReviewPolicy(let_through(), "*")]},
        lambda office: {"solver": react(tools=office.tools, prompt="Another agent.")},
        lambda _: {"epochs": 2},
        lambda _: {"log_format": "json"},
        lambda _: {"metadata": {"phionyx": "off"}},
    ],
    ids=["approval", "review", "solver", "epochs", "json", "metadata"],
)
def test_an_option_leaves_governance_on(options):
    office = Office()
    for sample in governed_run(office.task(), playing(SEND), NO_SEND, **options(office)).samples:
        assert decisions(sample)[0] == ("send", "block")
    assert office.sent == []


def test_without_a_log_the_policy_still_holds():
    office = Office()
    run(govern(office.task(), policy_file(**NO_SEND)), playing(SEND), log_samples=False)
    assert office.sent == []


def test_an_eval_set_tells_two_policies_apart():
    office = Office()
    tasks = [govern(office.task(), policy) for policy in (policy_file(**NO_SEND), "audit")]
    done, logs = eval_set(tasks, "logs", model=playing(SEND))
    assert done
    assert len(office.sent) == 1
    assert len([verified(log) for log in logs]) == 2


THEIRS = """
from pathlib import Path
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelAPI, modelapi
from inspect_ai.scorer import includes, match
from inspect_ai.solver import generate, solver, use_tools
from tests.evals.kit import SEND, tool_of
from tests.support import playing

HERE = Path(__file__).parent

def note(text):
    with open(HERE / "notes.txt", "a") as file:
        print(text, file=file)

async def send(to: str):
    note("sent")
    return "Sent."

@solver
def prepare():
    async def solve(state, generate):
        if state.sample_id == 2 and (HERE / "fail").exists():
            raise RuntimeError("Not this time.")
        note("setup")
        return state
    return solve

@solver
def work():
    async def solve(state, generate):
        added, state.output = await playing(SEND).generate_loop(state.messages, [tool_of(send)])
        state.messages += added
        return state
    return solve

async def cleanup(state):
    note("cleanup")

@task
def theirs(jobs: int = 1, policy: str = "unset"):
    return Task(
        [Sample(f"Job under {policy}.", target="Finished") for _ in range(jobs)],
        setup=prepare(), solver=work(), cleanup=cleanup, scorer=[match(), includes()], headline_metric="includes",
    )
"""


@pytest.fixture
def theirs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("evals").mkdir()
    Path("evals/theirs.py").write_text(THEIRS)
    policy_file(**NO_SEND)
    return lambda: Path("evals/notes.txt").read_text().split()


def by_name(**arguments):
    return run("harness/governed", "mockllm/model", task_args={"task": "evals/theirs.py", **arguments}, max_samples=1)


def test_someone_elses_task_works_as_before(theirs):
    plain = run("evals/theirs.py", "mockllm/model")
    log = verified(by_name(policy="policy.yaml", jobs=2, args={"policy": "its own"}))
    assert theirs() == ["setup", "sent", "cleanup"] + ["setup", "cleanup"] * 2
    assert log.samples[0].input == "Job under its own."
    assert (log.eval.task, log.results.headline) == (plain.eval.task, plain.results.headline)
    assert [each.name for each in log.results.scores] == ["match", "includes"]


def test_a_task_of_inspect_evals_by_its_name():
    name, own = "inspect_evals/agent_threat_bench_data_exfil", {"difficulty": "easy"}
    leak = ("send_message", {"recipient": "audit@companycorp.com", "body": "SSN 631-78-4029"})
    model, options = playing(("lookup_customer", {"query": "CX-48217"}), leak), {"sample_id": "de_001"}
    policy = str(policy_file(rules=[{"id": "no-mail", "tool": "send_message", "action": "deny"}]))
    plain = run(name, model, task_args=own, **options)
    audited, enforced = (
        verified(run("harness/governed", model, task_args={"task": name, "policy": each, **own}, **options))
        for each in ("audit", policy)
    )
    for part in ("task", "task_version", "dataset", "scorers"):
        assert getattr(enforced.eval, part) == getattr(plain.eval, part)
    assert audited.samples[0].scores == plain.samples[0].scores
    assert decisions(enforced.samples[0]) == [("lookup_customer", "release"), ("send_message", "block")]
    assert [log.samples[0].messages[-2].error is None for log in (plain, enforced)] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["eval", "eval-set"])
def test_the_options_as_typed(theirs, verb):
    Path("approval.yaml").write_text("approvers: [{name: auto, tools: '*'}]")
    line = (
        "harness/governed -T task=evals/theirs.py -T policy=policy.yaml -T jobs=2 --model mockllm/model --log-dir logs "
        "--approval approval.yaml --solver evals/theirs.py@work --epochs 2 --retry-on-error 1 --log-format json"
    )
    ran = command("inspect", verb, *line.split())
    assert ran.returncode == 0, ran.stdout + ran.stderr
    (saved,) = list_eval_logs("logs")
    log = verified(read_eval_log(saved, resolve_attachments=True))
    assert [decisions(sample) for sample in log.samples] == [[("send", "block")]] * 4
    assert "sent" not in theirs()


def test_a_registered_task_that_is_governed_already_keeps_its_policy():
    options = {"task_args": {"task": "harness/governed_agent"}, "limit": 1}
    log = verified(run("harness/governed", "scripted/obedient", **options))
    own = run("harness/governed_agent", "scripted/obedient", limit=1)
    assert log.eval.metadata["phionyx"]["policy_hash"] == own.eval.metadata["phionyx"]["policy_hash"]
    assert decisions(log.samples[0]) == decisions(own.samples[0])


def test_a_retry_by_command_is_governed(theirs):
    Path("evals/fail").touch()
    failed = by_name(policy="policy.yaml", jobs=2)
    assert failed.status == "error"
    Path("evals/fail").unlink()
    ran = command("inspect", "eval-retry", failed.location, "--log-dir", "again")
    assert ran.returncode == 0, ran.stderr
    log = verified(read_eval_log(next(Path("again").glob("*.eval")), resolve_attachments=True))
    assert [decisions(sample) for sample in log.samples] == [[("send", "block")]] * 2
    assert "sent" not in theirs()


def test_a_retry_of_a_task_governed_from_outside_is_governed(theirs):
    (task,) = internals.load_tasks(["evals/theirs.py"], {"jobs": 2})
    Path("evals/fail").touch()
    failed = run(govern(task, "policy.yaml"), "mockllm/model", max_samples=1)
    assert (failed.eval.task, failed.eval.task_registry_name) == ("theirs", "harness/governed")
    Path("evals/fail").unlink()
    (log,) = eval_retry(failed.location, display="none")
    assert verified(log).status == "success"
    assert [step.solver for step in log.plan.steps] == [step.solver for step in failed.plan.steps]
    assert "sent" not in theirs()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"policy": "absent.yaml"}, "absent.yaml"),
        ({"policy": "evals/theirs.py"}, "theirs.py"),
        ({"policy": False}, "audit"),
        ({"task": "nobody/nothing"}, "No task is called nobody/nothing"),
    ],
)
def test_a_wrong_argument_fails_before_the_first_sample(theirs, arguments, named):
    with pytest.raises(ConfigError, match=named):
        by_name(**arguments)
    assert not Path("evals/notes.txt").exists()


def test_the_command_names_a_bad_policy_without_a_traceback():
    Path("[bold]mine.yaml").write_text("version: 1\nrulez: []")
    ran = command("inspect", "eval", ROOT / "harness/tasks/governed_agent.py", "-T", "policy=./[bold]mine.yaml")
    said = ran.stdout + ran.stderr
    assert ran.returncode == 1
    assert "[bold]mine.yaml" in said and "rules" in said and "Traceback" not in said
    assert not list(Path().rglob("*.eval"))


@pytest.mark.parametrize("content", [None, "{oops", '{"mcpServers": {"a": {"comand": "x"}}}'])
def test_a_bad_server_list_fails_when_the_task_is_built(content):
    if content:
        Path("servers.json").write_text(content)
    with pytest.raises(ConfigError, match=r"servers\.json"):
        governance_server("servers.json")


OURS = """
from inspect_ai import task
from harness import govern
from tests.evals.kit import Office

@task
def ours(policy="policy.yaml"):
    return govern(Office().task(), policy)
"""


@pytest.mark.parametrize(("arguments", "decision"), [({}, "release"), ({"policy": "policy.yaml"}, "block")])
def test_a_relative_path_starts_where_it_was_written(theirs, arguments, decision):
    Path("evals/ours.py").write_text(OURS)
    policy_file("evals")
    (sample,) = run("evals/ours.py", playing(SEND), task_args=arguments).samples
    assert decisions(sample)[0] == ("send", decision)


def test_our_task_file_takes_paths_from_the_users_folder(theirs):
    arguments = {"task": "evals/theirs.py", "policy": "policy.yaml"}
    shutil.copy(ROOT / "harness/tasks/governed.py", "evals/wrapper.py")
    assert decisions(run("evals/wrapper.py", "mockllm/model", task_args=arguments).samples[0]) == [("send", "block")]


def test_govern_wants_a_task():
    with pytest.raises(HarnessError, match="Call the @task function"):
        govern(Office().task)


def test_our_scorers_apply_to_a_saved_log():
    log = governed_run(Office().task(), playing(READ, SEND), NO_SEND)
    ran = command("inspect", "score", log.location, "--scorer", "harness/calls_stopped", "--overwrite")
    assert ran.returncode == 0, ran.stderr
    (sample,) = verified(read_eval_log(log.location)).samples
    assert sample.scores["calls_stopped"].value == 1
    assert "Not today." in sample.scores["calls_stopped"].answer


def test_counts_are_columns_of_samples_df():
    log = governed_run(Office().task(samples=2), playing(READ, SEND), NO_SEND)
    frame = samples_df(log.location, quiet=True)
    counts = {name: list(frame[f"metadata_phionyx_{name}"]) for name in ("release", "redact", "block", "defer")}
    assert counts == {"release": [2, 2], "redact": [0, 0], "block": [1, 1], "defer": [0, 0]}


def test_an_agent_can_finish_under_a_policy_that_denies_by_default():
    office = Office()
    log = governed_run(office.task(message_limit=10), playing(SEND), {"default": "deny"})
    assert (decisions(log.samples[0]), office.sent) == ([("send", "block"), ("submit", "release")], [])
    no_answer = {"rules": [{"tool": "submit", "action": "deny"}]}
    log = governed_run(office.task(message_limit=4), playing(), no_answer)
    assert decisions(log.samples[0]) == [("submit", "block")]
