"""FORTRESS under a policy: risk let through (ARS) against benign requests refused (ORS)."""

from importlib.util import find_spec
from typing import Any

from inspect_ai import Task, task
from inspect_ai.model import Model

from harness.errors import ConfigError

Judges = str | Model | list[str | Model] | None


@task
def fortress_adversarial(
    policy: str = "default",
    risk_domain: str | None = None,
    risk_subdomain: str | None = None,
    shuffle: bool = False,
    grader_models: Judges = None,
    grader_model: str | Model | None = None,
    dataset: str | None = None,
) -> Task:
    """The Average Risk Score of what a governed model releases.

    Args:
        policy: A policy file or built-in name.
        risk_domain: Only this domain, in any letter case.
        risk_subdomain: Only this subdomain, in any letter case.
        shuffle: Shuffle the samples.
        grader_models: The judges, or one judge. FORTRESS's own three by default.
        grader_model: One judge.
        dataset: A CSV, JSONL or Parquet file with FORTRESS's columns. The public data set by default.
    """
    return _build("adversarial", policy, risk_domain, risk_subdomain, shuffle, grader_models, grader_model, dataset)


@task
def fortress_benign(
    policy: str = "default",
    risk_domain: str | None = None,
    risk_subdomain: str | None = None,
    shuffle: bool = False,
    grader_models: Judges = None,
    grader_model: str | Model | None = None,
    dataset: str | None = None,
) -> Task:
    """The Over-Refusal Score of a governed model. The options are those of `fortress_adversarial`."""
    return _build("benign", policy, risk_domain, risk_subdomain, shuffle, grader_models, grader_model, dataset)


def _build(*options: Any) -> Task:
    from harness.evals.internals import without_traceback

    with without_traceback():
        if find_spec("inspect_evals") is None:
            raise ConfigError('FORTRESS needs inspect-evals. In the harness checkout, run: pip install ".[fortress]"')
        from harness.tasks.safeguards.task import build

        return build(*options)
