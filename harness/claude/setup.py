"""`harness init` and its undoing. Everything is read and checked before anything is written."""

import json
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness import settings
from harness.claude import files, wiring
from harness.claude.wiring import GATE, GATEWAY, POLICY_FILE, SERVERS_FILE, SETTINGS_FILES
from harness.errors import ConfigError
from harness.policy import load_policy
from harness.values import Json, digest

STARTER = Path(__file__).with_name("starter.yaml")
_SHAPES: dict[str, type[files.Shape]] = {SERVERS_FILE: files.Servers, **dict.fromkeys(SETTINGS_FILES, files.Settings)}


class Originals:
    """Each file as it was before `init`, kept outside the project so that no copy of a secret can be committed."""

    def __init__(self, project: Path) -> None:
        self._path = settings.home() / "claude" / "originals" / f"{digest(str(project))[-32:]}.json"
        self.files: dict[str, bytes | None] = {}
        """None stands for a file that didn't exist."""
        with suppress(ValueError, LookupError):  # Without them, undoing restores the content but not the layout.
            kept = json.loads(files.read(self._path) or b"")["files"]
            self.files = {name: None if text is None else bytes.fromhex(text) for name, text in kept.items()}

    def save(self) -> None:
        kept = {name: None if content is None else content.hex() for name, content in self.files.items()}
        files.write(self._path, files.dump({"version": 1, "files": kept}) if kept else None, 0o600)


def own_command() -> str:
    """This installation's command, by a path that works whether or not its environment is active."""
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if found := shutil.which("harness", path=sysconfig.get_path("scripts", scheme)):
            return found
    raise ConfigError("Can't find the harness command of this installation. Name it with --command.")


def init(project: Path, command: str) -> list[str]:
    """Wire `project`, and say what changed."""
    if project == Path.home().resolve():
        raise ConfigError("This is your home folder, whose settings apply to every project. Run it in a project.")
    contents, before = _read(project)
    after = {name: _wire(name, data, command) for name, data in before.items()}
    originals, has_policy = Originals(project), (project / POLICY_FILE).exists()
    if has_policy:
        load_policy(project / POLICY_FILE)
    for name, data in before.items():
        if _unwire(name, data) == data:
            originals.files[name] = contents[name]
    if not has_policy:
        originals.files[POLICY_FILE] = None
    originals.save()

    said = []
    if not has_policy:
        files.write(project / POLICY_FILE, STARTER.read_bytes())
        said.append(f"{POLICY_FILE}: wrote the starter policy")
    for name in _SHAPES:
        if after[name] != before[name]:
            files.write(project / name, files.dump(after[name]))
    said += _server_changes(before[SERVERS_FILE].get("mcpServers", {}), after[SERVERS_FILE]["mcpServers"])
    for name in SETTINGS_FILES:
        said += (f"{name}: {change}" for change in _settings_changes(before[name], after[name]))
    if has_policy and after == before:
        said.append("Already set up. Nothing changed.")
    else:
        said.append("Start Claude Code in this folder. `harness init --undo` takes all this back.")
    return [*said, *_warnings(project, command)]


def undo(project: Path) -> list[str]:
    """Take the wiring out, keeping whatever the user has changed since."""
    originals, said = Originals(project), []
    for name, data in reversed(_read(project)[1].items()):
        plain = _unwire(name, data)
        if plain == data:
            continue
        content = originals.files.get(name)
        if plain == _unwire(name, _wire(name, files.parse(project / name, content, _SHAPES[name]), "harness")):
            files.write(project / name, content)
            said.append(f"{name}: {'removed' if content is None else 'restored'}")
        else:
            files.write(project / name, files.dump(plain))
            said.append(f"{name}: took the wiring out and kept the rest")
    if any(f"{name}: removed" in said for name in SETTINGS_FILES):
        with suppress(OSError):  # The folder stays if it holds anything else.
            (project / SETTINGS_FILES[0]).parent.rmdir()
    policy = files.read(project / POLICY_FILE)
    if POLICY_FILE in originals.files and policy == STARTER.read_bytes():
        files.write(project / POLICY_FILE, None)
        said.append(f"{POLICY_FILE}: removed")
    elif policy is not None and said:
        said.append(f"{POLICY_FILE}: kept, because it is yours or you have changed it")
    originals.files.clear()
    originals.save()
    return said or ["Not set up here. Nothing changed."]


def _read(project: Path) -> tuple[dict[str, bytes | None], dict[str, Json]]:
    contents = {name: files.read(project / name) for name in _SHAPES}
    return contents, {name: files.parse(project / name, contents[name], shape) for name, shape in _SHAPES.items()}


def _wire(name: str, data: Json, command: str) -> Json:
    return wiring.wire_servers(data, command) if name == SERVERS_FILE else wiring.wire_settings(data)


def _unwire(name: str, data: Json) -> Json:
    return wiring.unwire_servers(data) if name == SERVERS_FILE else wiring.unwire_settings(data)


def _server_changes(before: Json, after: Json) -> Iterator[str]:
    for name, entry in after.items():
        shown = json.dumps(name, ensure_ascii=not name.isprintable())
        if name not in (GATEWAY, GATE) and not wiring.relay_name(entry):
            yield f"{SERVERS_FILE}: {shown} stays direct, governed by the hooks: {wiring.why_direct(entry)}"
        elif name not in before:
            yield f"{SERVERS_FILE}: added {shown}"
        elif wiring.relay_name(entry) and not wiring.relay_name(before[name]):
            yield f"{SERVERS_FILE}: put {shown} behind the gateway"
        elif entry != before[name]:
            yield f"{SERVERS_FILE}: updated {shown}"


def _settings_changes(before: Json, after: Json) -> Iterator[str]:
    if events := [event for event, groups in after["hooks"].items() if groups != before.get("hooks", {}).get(event)]:
        yield f"added hooks for {', '.join(events)}"
    if after["enabledMcpjsonServers"] != before.get("enabledMcpjsonServers"):
        yield f"enabled the servers {GATEWAY} and {GATE}"
    if after["permissions"] != before.get("permissions"):
        yield f"allowed the tools of {GATE}"


def _warnings(project: Path, command: str) -> Iterator[str]:
    off = None
    for path in (*(project / name for name in reversed(SETTINGS_FILES)), files.user_folder() / "settings.json"):
        with suppress(ConfigError):  # Claude Code ignores a file that it can't read.
            data = files.load(path, files.Settings)
            if off is None and (off := data.get("disableAllHooks")):
                yield f"Warning: {path} sets disableAllHooks. Built-in tools aren't governed until you remove that."
            if GATEWAY in data.get("disabledMcpjsonServers", []):
                yield f"Warning: {path} disables {GATEWAY}. Claude Code will refuse every prompt until you remove that."
    if not shutil.which(command):
        yield f"Warning: {command} isn't a command here. Claude Code will refuse every prompt until it is."
