"""What the samples of one eval share: a trace, its chain, and pins."""

from contextlib import AsyncExitStack
from functools import cache, cached_property
from typing import Any

import anyio.to_thread
from inspect_ai.hooks import Hooks, TaskEnd, TaskStart, hooks
from inspect_ai.log import EvalSpec

from harness import settings
from harness.evals import shown
from harness.evidence.store import Chain
from harness.governor import Pins
from harness.values import digest


class Session:
    def __init__(self, spec: EvalSpec) -> None:
        self.spec = spec
        self.pins = Pins()
        self.shared: dict[object, Any] = {}
        """What lives as long as the eval, such as shared servers."""
        self.closers = AsyncExitStack()
        planned = shown.members(spec.dataset.sample_ids, spec.config.epochs)
        self.cohort = {"id": spec.task_id, "size": len(planned), "hash": digest(planned)}

    @cached_property
    def chain(self) -> Chain:
        # Inspect swallows a hook's errors, so this waits for a sample, which it then stops.
        return Chain(settings.trace_id(f"eval-{self.spec.task_id}"))

    async def close(self) -> None:
        await self.closers.aclose()
        if "chain" in self.__dict__:
            await anyio.to_thread.run_sync(self.chain.close)


@cache
def sessions() -> dict[str, Session]:
    """The governed evals under way, by eval id. The first call starts following them."""
    running: dict[str, Session] = {}

    @hooks(name="harness", description="Opens and closes the trace of each governed task.")
    class Follow(Hooks):
        async def on_task_start(self, data: TaskStart) -> None:
            if "phionyx" in (data.spec.metadata or {}):
                running[data.eval_id] = Session(data.spec)

        async def on_task_end(self, data: TaskEnd) -> None:
            if session := running.pop(data.eval_id, None):
                await session.close()

    return running
