"""What the samples of one eval share: a policy, a trace and its chain, and pins."""

import gc
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any

import anyio.to_thread
from inspect_ai import Task
from inspect_ai.log import EvalSampleSummary, EvalSpec

from harness import settings
from harness.evals import shown
from harness.evidence.store import Chain
from harness.governor import Pins
from harness.policy import Policy
from harness.values import Json, digest

MARK = "harness_policy"
"""The attribute, of a governed task and of its first setup step, that gives the policy when called.

`task_with()` can replace the step and a new task can borrow it, so either is enough. It is a function because a copy of
a task, however deep, shares its functions.
"""

running: dict[str, "Session"] = {}
"""The governed evals under way, by eval id."""

_GC_SLACK = 10_000
"""Added to the collector's first threshold while an eval runs. Inspect copies each envelope several times to save it,
and at the usual threshold the full collections that those copies set off cost more than all of governance."""


def setup_steps(task: Task) -> list[Any]:
    return list(task.setup) if isinstance(task.setup, Sequence) else [task.setup] if task.setup else []


def policy_of(task: Task) -> Policy | None:
    return next((getattr(each, MARK)() for each in (*setup_steps(task), task) if hasattr(each, MARK)), None)


def summary(policy: Policy) -> Json:
    return {"policy_hash": policy.hash, "mode": policy.file.mode}


def _slacken_gc(more: int) -> None:
    gc.set_threshold(max(gc.get_threshold()[0] + more, 0))


class Session:
    def __init__(self, spec: EvalSpec, policy: Policy, open_ended: bool) -> None:
        self.spec, self.policy = spec, policy
        self.pins = Pins(policy)
        self.shared: dict[object, Any] = {}
        """What lives as long as the eval, such as shared servers."""
        self.closers = AsyncExitStack()
        _slacken_gc(_GC_SLACK)
        self.closers.callback(_slacken_gc, -_GC_SLACK)
        self.keeps_media = spec.config.log_images is not False
        planned = shown.members(spec.dataset.sample_ids, spec.config.epochs)
        self.cohort = {
            "id": spec.task_id,
            "size": len(planned),
            "hash": digest(planned),
            "open": open_ended,
            **shown.subject(spec),
        }

    @cached_property
    def chain(self) -> Chain:
        # An eval that runs no sample, as when a retry finds them all done, starts no trace.
        return Chain(settings.trace_id(f"eval-{self.spec.task_id}"))

    def header(self, logged: Iterable[EvalSampleSummary]) -> Json:
        """Our part of the finished log's metadata. Where the plan can't say which samples ran, a signed roll does."""
        header = summary(self.policy)
        if "chain" in self.__dict__:
            signer = self.chain.signer
            seals = {
                shown.member(each.id, each.epoch): ours.get("last_hash")
                for each in logged
                if isinstance(ours := each.metadata.get("phionyx"), dict)
            }
            header["roll"] = {"key": signer.public, "signature": signer.sign(shown.roll(self.spec.task_id, seals))}
        return header

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            try:
                await self.closers.aclose()
            finally:
                if "chain" in self.__dict__:
                    await anyio.to_thread.run_sync(self.chain.close)
