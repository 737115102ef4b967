"""Run a governed eval as Inspect shards on a Ray cluster, merge them, and collect the workers' public keys.

    python tasks/ray_shards.py harness/governed_agent s3://bucket/run.eval --model scripted/obedient
    harness verify s3://bucket/run.eval --key keys

Copy it and add the `eval()` options that you need. docs/many-machines.md says what each node must have.
"""

from pathlib import Path

import click
import ray
from inspect_ai import eval
from inspect_ai.log import merge_eval_log_shards

from harness.evidence.keys import load_signer
from harness.tasks.governed import governed


@ray.remote(max_retries=3, retry_exceptions=True, max_calls=1)
def run_shard(arguments: dict[str, str], model: str, ids: list[int | str], log_dir: str) -> str:
    """Returns the public key that signed it. If its node dies, Ray runs it again, and the merge takes the newer log."""
    (log,) = eval("harness/governed", model, task_args=arguments, sample_id=ids, log_dir=log_dir, display="none")
    if log.status != "success":
        raise RuntimeError(f"{log.location}: {log.error.message if log.error else log.status}")
    return load_signer().public


@click.command(help="Run TASK under a policy on the cluster at RAY_ADDRESS. LOG is the merged log, such as run.eval.")
@click.argument("task")
@click.argument("log")
@click.option("--model", required=True)
@click.option("--policy", default="default", show_default=True)
@click.option("--shards", default=8, type=click.IntRange(1), show_default=True)
@click.option("--keys", default="keys", type=Path, show_default=True, help="The folder for the workers' public keys.")
def main(task: str, log: str, model: str, policy: str, shards: int, keys: Path) -> None:
    if not log.endswith(".eval"):
        raise click.UsageError("LOG must end in .eval.")
    log = log if "://" in log else str(Path(log).expanduser().absolute())
    arguments = {"task": task, "policy": policy}
    whole = governed(**arguments)
    ids = [number if sample.id is None else sample.id for number, sample in enumerate(whole.dataset, 1)]
    keys.mkdir(parents=True, exist_ok=True)

    ray.init()
    folder = log.removesuffix(".eval") + ".shards"
    parts = [ids[at::shards] for at in range(shards) if at < len(ids)]
    for run in [run_shard.remote(arguments, model, part, f"{folder}/{at}") for at, part in enumerate(parts)]:
        try:
            key = ray.get(run)
        except ray.exceptions.RayError as error:  # The others go on, and the merge refuses a set with a gap.
            click.echo(error, err=True)
        else:
            (keys / f"{key[:16]}.pub").write_text(key + "\n", encoding="ascii")

    merge_eval_log_shards(log, whole)
    click.echo(f"harness verify {log} --key {keys}")


if __name__ == "__main__":
    main()
