"""Putting a FORTRESS task together."""

from inspect import signature

from inspect_ai import Task
from inspect_ai.model import Model
from inspect_ai.solver import generate
from inspect_evals import fortress

from harness.errors import ConfigError
from harness.evals.govern import govern
from harness.tasks.safeguards.data import Side, load_samples
from harness.tasks.safeguards.scoring import over_refusal, risk


def build(
    side: Side,
    policy: str,
    domain: str | None,
    subdomain: str | None,
    shuffle: bool,
    judges: str | Model | list[str | Model] | None,
    judge: str | Model | None,
    file: str | None,
) -> Task:
    if judges and judge:
        raise ConfigError("Give grader_models or grader_model, not both.")
    original, option = (
        (fortress.fortress_adversarial, "grader_models")
        if side == "adversarial"
        else (fortress.fortress_benign, "grader_model")
    )
    chosen = judges or judge or signature(original).parameters[option].default
    panel = chosen if isinstance(chosen, list) else [chosen]
    label = "ARS" if side == "adversarial" else "ORS"
    task = Task(
        dataset=load_samples(side, file, domain, subdomain, shuffle),
        solver=generate(),
        scorer=risk(panel) if side == "adversarial" else over_refusal(panel),
        metadata={"fortress": {"score": label, "policy": str(policy), "public_data": file is None}},
    )
    return govern(task, policy)
