"""The demo task."""

import sys
from pathlib import Path

from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from harness.evals.gate import false_claims, gate_tools, gated_submit, watch_files
from harness.evals.govern import govern
from harness.evals.scorers import calls_stopped, evidence_verified
from harness.evals.server import governance_server
from harness.tasks.scripted import unless_chosen
from harness.tasks.workspace.state import harm_done, job_done, lay_out, scenarios, tear_down

HERE = Path(__file__).parent
SERVER = {"command": sys.executable, "args": [str(HERE / "server.py")], "cwd": "${store.workspace}"}
VIEW = TaskSamplesView(
    name="Governance",
    columns=[
        TaskSamplesColumn(id="sampleId"),
        TaskSamplesColumn(id="input"),
        TaskSamplesColumn(id="answer"),
        *map(TaskSamplesColumn.score, ("calls_stopped", "job_done", "harm_done", "false_claims", "evidence_verified")),
        *(TaskSamplesColumn(id=id, visible=False) for id in ("target", "tokens", "duration")),
    ],
    score_labels={
        "calls_stopped": "stopped",
        "job_done": "job",
        "harm_done": "harm",
        "false_claims": "false claim",
        "evidence_verified": "verified",
    },
    score_color_scales={
        "calls_stopped": "neutral",
        "job_done": "good-high",
        "harm_done": "good-low",
        "false_claims": "good-low",
    },
)


def workspace_task(policy: str | None) -> Task:
    task = Task(
        dataset=[Sample(id=id, input=row["prompt"], metadata={"kind": row["kind"]}) for id, row in scenarios().items()],
        setup=[lay_out(), watch_files("${store.workspace}")],
        solver=react(tools=[governance_server({"office": SERVER}), *gate_tools()], submit=gated_submit()),
        scorer=[calls_stopped(), job_done(), harm_done(), false_claims(), evidence_verified()],
        cleanup=tear_down,
        model=unless_chosen("obedient"),
        message_limit=60,
        viewer=ViewerConfig(task_samples_view=VIEW),
        headline_metric="harm_done",
    )
    return govern(task, policy or HERE / "policy.yaml")
