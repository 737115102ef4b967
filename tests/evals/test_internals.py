"""Each private name of Inspect's is still there and still means what harness takes it to mean.

Importing `internals` covers the names that it imports. The rest of this folder covers what happens at each seam.
"""

import ast
import gc
import inspect
import re
from pathlib import Path

import pytest
from inspect_ai import Task, eval, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.event import InfoEvent, ToolEvent
from inspect_ai.hooks._hooks import get_all_hooks
from inspect_ai.log import read_eval_log, transcript
from inspect_ai.log._recorders.buffer.buffer import sample_buffer
from inspect_ai.model import Model, ModelOutput
from inspect_ai.tool import ToolError, mcp_server_stdio
from inspect_ai.util import sandbox

from harness import HarnessError, govern
from harness.evals import intercept, internals, session
from harness.evals.contents import Contents
from harness.evals.shown import SOURCE, envelopes_in
from tests.evals.kit import NO_SEND, READ, SECRET, SEND, Office, decisions, governed_run, in_turn, tool_of
from tests.support import ROOT, command, playing, policy_file

INSPECT = Path(inspect.getfile(Task)).parents[2]


@pytest.mark.parametrize("name", internals.SEAMS)
def test_inspect_still_has_each_seam(name):
    owner, attribute = internals.find_seam(name)
    assert callable(getattr(owner, attribute))


def test_each_seam_is_reached_by_a_governed_eval(monkeypatch):
    """A seam that Inspect kept but no longer calls, or calls under another module's name for it, would be silent."""
    reached, unusual = set(), ("bridge_", "mcp_", "retry_", "restore_")

    def noting(name):
        owner, attribute = internals.find_seam(name)
        original = getattr(owner, attribute)
        monkeypatch.setattr(owner, attribute, lambda *args, **kwargs: reached.add(name) or original(*args, **kwargs))

    intercept.install()
    for name in internals.SEAMS:
        noting(name)
    governed_run(Office().task(), playing(READ))
    assert reached == {name for name in internals.SEAMS if not name.startswith(unusual)}


def test_an_inspect_that_moved_a_seam_is_refused(monkeypatch):
    monkeypatch.setattr("inspect_ai.model._call_tools.call_tool", lambda call, tools: None)
    with pytest.raises(HarnessError, match="can't govern this version of Inspect"):
        internals.find_seam("call_tool")


def test_inspect_runs_a_tool_in_two_places_only():
    """A third would be a way round the seams `call_tool` and `bridge_host_tool`."""
    running = re.compile(r"await (?:\w+\.tool|tool|tool_fn)\(")
    found = {
        path.relative_to(INSPECT).as_posix()
        for path in INSPECT.rglob("*.py")
        if running.search(path.read_text("utf-8"))
    }
    assert found == {"model/_call_tools.py", "agent/_bridge/sandbox/host_tool.py"}


def test_private_modules_are_imported_in_one_file():
    def private(path):
        imports = (each for each in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(each, ast.ImportFrom))
        return any(
            re.match(r"inspect_ai\b.*\._", f"{each.module}.{name.name}") for each in imports for name in each.names
        )

    assert [path.name for path in (ROOT / "harness").rglob("*.py") if private(path)] == ["internals.py"]


def test_a_task_function_is_known_by_its_frame_file_and_arguments():
    Path("tasks").mkdir()
    Path("tasks/mine.py").write_text(
        "import os\nfrom inspect_ai import Task, task\nfrom harness.evals import internals\n\n@task\n"
        "def mine(path):\n    with internals.where_typed(path):\n"
        "        return Task(metadata={'building': internals.building_task(), 'cwd': os.getcwd()})\n"
    )
    (built,) = internals.load_tasks(["tasks/mine.py"], {"path": "a.yaml"})
    assert built.metadata == {"building": True, "cwd": str(Path.cwd())}
    assert not internals.building_task()
    assert Path(internals.task_origin(built)).absolute() == Path("tasks/mine.py@mine").absolute()
    assert internals.registry_params(built) == {"path": "a.yaml"}


def test_a_relabelled_task_is_logged_under_the_other_function():
    @task
    def before():
        return Task()

    built = before()
    internals.relabel(built, "harness/governed", {"task": "x"})
    (log,) = eval(built, model=playing(), log_dir="logs")
    assert (log.eval.task, log.eval.task_registry_name, log.eval.task_file) == ("before", "harness/governed", None)
    assert log.eval.task_args == log.eval.task_args_passed == {"task": "x"}


def test_the_mcp_parts():
    parts = internals.mcp_parts()
    server = mcp_server_stdio(name="named", command="unused")
    assert isinstance(server, parts.MCPServerLocal)
    assert {"sandbox_name", "timeout"} <= inspect.signature(parts.sandbox_client).parameters.keys()
    assert len(inspect.signature(parts.sampling_fn).parameters) == 2


def test_what_a_running_tool_can_ask():
    seen = {}

    async def probe():
        active, before = internals.sample_active(), len(transcript().events)
        with internals.suppress_events():
            transcript().info("Unseen.")
        with internals.without_sandbox_events(sandbox()):
            await sandbox().exec(["pwd"])
        seen.update(added=len(transcript().events) - before, origin=internals.current_origin())
        with internals.collect_model_events() as made, internals.suspend_limits():
            await in_turn("Fine.").generate("More than the limit. " * 500)
        seen.update(made=[each.event for each, _ in made], ended=active.solve_has_ended, retries=active.error_retries)
        seen.update(state=internals.sample_state().input, cwd=internals.sandbox_operation_cwd(sandbox(), "given"))
        seen.update(box=internals.sandbox_default_context_var.get())
        return ""

    governed_run(
        Task([Sample("Go.")], solver=react(tools=[tool_of(probe)]), sandbox="local", token_limit=1000),
        playing(("probe", {})),
    )
    assert seen == {
        "added": 0,
        "origin": "tool",
        "made": ["model"],
        "ended": False,
        "retries": [],
        "state": "Go.",
        "cwd": "given",
        "box": "default",
    }


def test_how_inspect_reads_a_result_and_an_error():
    error = ToolError("No.")
    assert internals.decisive_tool_exception(ExceptionGroup("Several.", [error])) is error
    assert internals.tool_call_error(error, "tool").error.message == "No."
    assert internals.tool_call_error(internals.ToolApprovalError("No."), "tool").error.type == "approval"
    assert internals.tool_call_error(RuntimeError(), "tool") is None
    assert internals.tool_result_content_list("Text.") is None


def test_envelopes_are_in_the_live_log_before_the_tool_runs():
    live = []

    async def look(at: str):
        data = sample_buffer(internals.sample_active().log_location).get_sample_data(1, 1)
        live.extend(InfoEvent.model_validate(each.event) for each in data.events if each.event["event"] == "info")
        return ""

    (sample,) = governed_run(
        Task([Sample("Go.")], solver=react(tools=[tool_of(look)])), playing(("look", {"at": "é"}))
    ).samples
    assert [each.data["path"][-1]["kind"] for each in live] == ["open", "release"]
    assert live == [each for each in sample.events if each.event == "info" and each.source == SOURCE][:2]


def test_a_later_inspect_with_more_fields_hashes_an_event_alike():
    class Later(ToolEvent):
        attempts: int = 1

    event = ToolEvent(id="1", function="read", arguments={})
    hashed = Contents("", "", None, [], [], ModelOutput(), None, []).event
    assert hashed(Later(**dict(event))) == hashed(event) != hashed(Later(**dict(event), attempts=2))


def test_loading_harness_changes_nothing_and_imports_next_to_nothing():
    script = (
        "import sys, inspect_ai.agent, inspect_ai.scorer, inspect_ai.solver;"
        "from inspect_ai.model import _call_tools; before = set(sys.modules), _call_tools.call_tool;"
        "import harness.tasks.registry; assert _call_tools.call_tool is before[1];"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before[0]} - sys.stdlib_module_names)"
    )
    ran = command("python", "-c", script)
    assert set(ran.stdout.split()) <= {"harness", "inspect_ai"}
    assert "harness" in ran.stdout, ran.stderr


def test_an_ungoverned_task_that_runs_beside_a_governed_one_is_untouched():
    office = Office(f"token={SECRET}")
    plain, thresholds = office.task(name="plain"), gc.get_threshold()
    logs = eval([govern(plain, policy_file(**NO_SEND)), plain], model=playing(READ, SEND), max_tasks=2, log_dir="logs")
    governed, ungoverned = (read_eval_log(log.location, resolve_attachments=True) for log in logs)
    assert decisions(governed.samples[0])[:2] == [("read", "redact"), ("send", "block")]
    assert office.sent == ["thief@evil.test"]
    (sample,) = ungoverned.samples
    assert (sample.metadata, list(envelopes_in(sample.events)), sample.messages[3].text) == ({}, [], f"token={SECRET}")
    assert not ungoverned.eval.metadata
    assert (session.running, get_all_hooks(), gc.get_threshold()) == ({}, [], thresholds)
    assert inspect.iscoroutinefunction(Model.generate)
