"""One sample's gate, and its view of files that are in a sandbox."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext

import anyio.to_thread
from inspect_ai.event import Event
from inspect_ai.util import SandboxEnvironment, sandbox, store

from harness.errors import ConfigError
from harness.evals import internals, shown
from harness.evals.describe import place
from harness.evals.sample import GovernedSample, find_sample
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.evidence.verify import Fault, check_envelope
from harness.gate import Gate, Verdict
from harness.gate.inventory import LINES_OF_INTEREST, may_hold_tests, take_inventory
from harness.gate.runs import plan_run
from harness.gate.tools import Tools
from harness.gate.tree import BY_PRODUCT_FOLDERS, File, Folder, Tree, inside, is_by_product
from harness.governor import Ticket
from harness.values import Json, digest

_PRUNED = " -o ".join(f"-name {name}" for name in sorted(BY_PRODUCT_FOLDERS))
_GIT = "git --no-optional-locks -c core.fsmonitor=false"
_HASH_ALL = f"""
command -v sha256sum >/dev/null || exit 1
echo "head $({_GIT} rev-parse -q --verify HEAD 2>/dev/null)"
{{ {_GIT} ls-files -zco --exclude-standard || find . \\( {_PRUNED} \\) -prune -o -type f -print0; }} 2>/dev/null |
  xargs -0 sha256sum -- 2>/dev/null
echo end
"""


class SandboxFiles:
    """Files that only a shell in the sandbox can see, as of the last `refresh`. With no sandbox, no files."""

    def __init__(self, box: SandboxEnvironment | None, folder: str) -> None:
        self.folder = self.root = folder
        self._box = box
        self._tree: Tree | None = None
        self._log: list[str] = []
        self._texts: dict[str, str] = {}
        self._wanted: set[str] = set()

    async def refresh(self) -> None:
        lines = (await self._run(["sh", "-c", _HASH_ALL])).splitlines()
        if len(lines) < 2 or not lines[0].startswith("head ") or lines[-1] != "end":  # Failed, or cut to a limit.
            self._tree = None
            return
        listed = (line.removeprefix("\\").split("  ", 1) for line in lines[1:-1] if "  " in line)
        hashes = {path.removeprefix("./"): hash for hash, path in listed if path != "-" and not is_by_product(path)}
        known = self._tree.files if self._tree else {}
        files = {path: known[path] for path, hash in hashes.items() if path in known and known[path].content == hash}
        found: dict[str, list[str]] = defaultdict(list)
        if unread := [path for path in hashes.keys() - files.keys() if may_hold_tests(path)]:
            search = ["xargs", "-0", "grep", "-HE", "-e", LINES_OF_INTEREST, "--"]
            for line in (await self._run(search, "\0".join(unread))).splitlines():
                path, _, text = line.partition(":")
                found[path].append(text)
        for path in hashes.keys() - files.keys():
            files[path] = File(hashes[path], take_inventory(path, "\n".join(found[path])))
        self._tree = Tree(files, lines[0].removeprefix("head ") or None)
        if self._tree.head:
            self._log = (await self._run([*_GIT.split(), "log", "-50", "--format=%H %s"])).splitlines()

    async def fetch_wanted(self) -> bool:
        """Get the files whose text has been asked for. False if there were none."""
        wanted, self._wanted = self._wanted, set()
        self._texts = {path: await self._run(["head", "-c", "1000000", "--", path]) for path in wanted}
        return bool(wanted)

    def locate(self, path: str) -> str | None:
        return inside(self.root, path) if self._box else "."

    def read(self, baseline: Tree | None = None) -> Tree | None:
        return self._tree

    def touched(self, path: str) -> int | None:
        return None

    def text(self, path: str) -> str:
        path = posixpath.join(self.folder, path)
        self._wanted.add(path)
        return self._texts.get(path, "")

    def commits(self, since: str | None) -> list[str]:
        end = next((at for at, line in enumerate(self._log) if since and line.startswith(since)), None)
        return [line[:7] + line[line.index(" ") :] for line in self._log[:end]]

    async def _run(self, command: list[str], input: str | None = None) -> str:
        if self._box is None:
            return ""
        try:
            with internals.without_sandbox_events(self._box):
                return (await self._box.exec(command, input, cwd=self.folder, timeout=120)).stdout
        except (TimeoutError, OSError, UnicodeError):
            return ""


class Watch:
    """A sample's `Witness`."""

    def __init__(self, sample: GovernedSample, files: Folder | SandboxFiles) -> None:
        self.gate = Gate(sample.governor.policy, files)
        self.sent_back = 0
        self._governor = sample.governor
        self._apart = files if isinstance(files, SandboxFiles) else None
        self._test_runs: set[Ticket] = set()
        sample.witness = self

    async def open(self) -> None:
        await self._refresh()
        if facts := await anyio.to_thread.run_sync(lambda: self.gate.opening(shared=False)):
            self._governor.record("baseline", "The files were fingerprinted.", facts=facts)

    async def before(self, ticket: Ticket) -> None:
        if self._apart:
            plan = plan_run(self.gate.policy, ticket.call, self._apart)
            if await self._apart.fetch_wanted():
                plan = plan_run(self.gate.policy, ticket.call, self._apart)
            if plan:
                self._test_runs.add(ticket)
                await self._refresh()
        self.gate.before(ticket)

    async def after(self, ticket: Ticket, text: str, failed: bool) -> None:
        if ticket in self._test_runs:
            self._test_runs.remove(ticket)
            await self._refresh()
        self.gate.after(ticket, text, False if failed else None)  # Inspect's shell tools drop the exit status.

    async def tools(self) -> Tools:
        await self._refresh()
        return Tools(self.gate, self._governor.run.chain.trace_id, self._read, lambda: nullcontext(self._governor))

    async def rule(self, source: str, message: str, send_back: bool = False) -> Verdict:
        await self._refresh()
        self._read()
        verdict = self.gate.rule(self._governor, source, message, send_back=send_back)
        self.sent_back += verdict.sent_back
        return verdict

    def _read(self) -> None:
        run = self._governor.run
        own = (each for each in shown.envelopes_in(internals.whole_transcript()) if stamp(each).get("run") == run.id)
        self.gate.ledger.read_run(own, run.last_hash)

    async def _refresh(self) -> None:
        if self._apart:
            await self._apart.refresh()


def _governed() -> GovernedSample:
    if (sample := find_sample()) is None:
        raise ConfigError("The gate works only in a governed task. Wrap the task: govern(Task(...)).")
    return sample


def current_watch() -> Watch:
    sample = _governed()
    return sample.witness if isinstance(sample.witness, Watch) else Watch(sample, SandboxFiles(None, "/"))


async def start_watch(folder: str | None) -> None:
    sample, apart = _governed(), False
    if folder is not None:
        folder = re.sub(r"\$\{store\.([\w.]+)\}", lambda found: str(store().get(found[1], found[0])), folder)
    elif (active := internals.sample_active()) and active.sandbox_environments:
        folder, apart = await place(sample)
    if folder is None:
        raise ConfigError("watch_files() needs the agent's folder, or a sandbox to find it in.")
    if not apart and not await anyio.Path(folder).is_dir():
        raise ConfigError(f"watch_files(): {folder} is not a folder. Put it after the setup that makes the folder.")
    await Watch(sample, SandboxFiles(sandbox(), folder) if apart else Folder(folder)).open()


def signed_verdict(events: Sequence[Event], answer: str) -> Json | None:
    """The last envelope that rules on `answer`, if it verifies."""
    for envelope in reversed(list(shown.envelopes_in(events))):
        if stamp(envelope).get("claim", {}).get("message") == digest(answer):
            try:
                check_envelope(envelope, trusted_keys())
            except Fault:
                return None
            return dict(envelope)
    return None
