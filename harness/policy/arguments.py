"""Labels that say what a tool's arguments are, and the files, hosts and commands that a call names through them."""

import re
import shlex
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from harness.policy.call import Action, Call, Finding
from harness.policy.commands import Commands
from harness.policy.hosts import Destination, Hosts
from harness.policy.labels import leaves, select, select_whole
from harness.policy.locations import MAX_PATH, Access, Mode
from harness.policy.paths import Paths
from harness.policy.secrets import Secrets
from harness.policy.section import Names, Section, listed
from harness.policy.shell import Script, parse
from harness.policy.shell.effects import Effects, add_effects
from harness.policy.shell.words import choices
from harness.policy.urls import file_of

PresetName = Literal["filesystem", "git", "fetch", "inspect", "claude-code"]


class ArgumentFacts(Section):
    paths: Names = Field(default=[])
    """Arguments that name files: read if the tool's `effect` is `read`, else read and changed."""
    reads: Names = Field(default=[])
    """Arguments that name files which are only read."""
    writes: Names = Field(default=[])
    """Arguments that name files which are only written."""
    trees: Names = Field(default=[])
    """Arguments that name folders with all that is in them, as `paths` does. If absent, the tool's own folder."""
    folder: str | None = None
    """The argument that names the folder which relative paths and shell lines start from."""
    urls: Names = Field(default=[])
    """Arguments that hold URLs."""
    shell: Names = Field(default=[])
    """Arguments that hold a shell line, or one command as a list of words. `name[]` is a list of lines."""
    code: Names = Field(default=[])
    """Arguments that hold a program in another language. Its strings are judged as paths and URLs."""


class ArgumentSections(Section):
    default_for_reads: Action | None = None
    """Takes the place of `default` for tools whose `effect` is `read`."""
    paths: Paths = Paths()
    """Relative to the policy file. `$CWD` is the folder that the tool works in, and `$TMP` the temporary folder."""
    hosts: Hosts = Hosts()
    """Names, `*.name`, `name:port`, networks, and the classes `private`, `loopback` and `link-local`."""
    commands: Commands = Commands()
    """`allow` gives a command's first words. `ask` and `deny` give a program, then words found anywhere after it."""
    secrets: Secrets = Secrets()
    """What to hide besides credentials."""
    presets: Annotated[
        list[PresetName], BeforeValidator(listed, json_schema_input_type=list[PresetName] | PresetName)
    ] = Field(default=list(get_args(PresetName)))
    """Ready labels for well-known tools."""


@dataclass
class Reach(Effects):
    """What one call names."""

    scripts: list[Script] = field(default_factory=list)
    opaque: list[str] = field(default_factory=list)
    """Why the call may reach more."""
    faults: list[Finding] = field(default_factory=list)
    """Labelled arguments that aren't what their label says."""

    def add_line(self, line: str, folder: str = ".") -> None:
        script = parse(line, folder)
        self.scripts.append(script)
        self.opaque += [f"The line can't be analysed: it {why}." for why in script.opaque]
        if script.opaque:
            self.add_code(line, folder)
        add_effects(script, self)

    def texts(self, arguments: Any, labels: list[str], check: str) -> list[str]:
        found = list(select(arguments, labels)) if labels else []
        for where, value in found:
            if not isinstance(value, str):
                self.faults.append(Finding(check, "deny", f"{check}.invalid", f"The argument {where} must be text."))
        return [value for _, value in found if isinstance(value, str)]


def is_labelled(facts: ArgumentFacts) -> bool:
    return any(getattr(facts, label) for label in ArgumentFacts.model_fields)


def takes_folders(tool: str) -> bool:
    """Whether a tool's name says that it acts on all that is in a folder."""
    return bool(re.search(r"delete|move|rename|copy|sync|wipe|purge|trash|(?:^|[/_])(?:rm|mv|cp)", tool.lower()))


def shell_lines(value: Any, each: bool = False) -> list[Any]:
    """A list is the words of one command, unless `each` is set or its first item is a whole line already."""
    items = [item for _, item in leaves(value)]
    words = isinstance(value, list) and value and all(isinstance(item, str) for item in value)
    return [shlex.join(items)] if words and not each and len(items[0].split()) == 1 else items


def find_reach(call: Call, facts: ArgumentFacts, writes: bool) -> Reach:
    reach, arguments = Reach(), call.arguments
    if call.descriptor and call.descriptor.defaults:
        arguments = call.descriptor.defaults | arguments
    folder = next(iter(reach.texts(arguments, [facts.folder] if facts.folder else [], "paths")), ".") or "."
    if facts.folder and facts.folder not in (*facts.paths, *facts.reads, *facts.writes, *facts.trees):
        reach.accesses.append(Access(folder, "list"))
    modes: list[tuple[list[str], Mode]] = [(facts.paths, "edit" if writes else "read"), (facts.reads, "read")]
    for labels, mode in (*modes, (facts.writes, "write")):
        for label in labels:
            start = "." if label == facts.folder else folder
            below: tuple[str, ...] = ("*",) if mode == "edit" and takes_folders(call.tool) else ()
            for text in reach.texts(arguments, [label], "paths"):
                reach.accesses += [Access(path, mode, start, below=below) for path in _readings(text)]
    if facts.trees:
        trees = reach.texts(arguments, facts.trees, "paths") or ["."]
        below = ("*", *_names_asked_for(arguments.get("glob")))
        reach.accesses += [Access(path or ".", "edit" if writes else "read", folder, below=below) for path in trees]
    for url in reach.texts(arguments, facts.urls, "hosts"):
        reach.destinations.append(Destination(url))
        if (path := file_of(url)) is not None:
            reach.accesses.append(Access(path, "edit" if writes else "read", folder))
    for label in facts.shell:
        for where, value in select_whole(arguments, [label]):
            lines = shell_lines(value, each=label.endswith("]"))
            for line in reach.texts({where: lines}, ["*"], "commands"):
                reach.add_line(line, folder)
    for code in reach.texts(arguments, facts.code, "paths"):
        reach.add_code(code, folder)
        if call.tool in ("python", "code_execution"):  # Inspect's own, which would get round a list of commands.
            reach.scripts.append(parse("python"))
    return reach


def _names_asked_for(glob: Any) -> list[str]:
    """The file names in a search tool's `glob`, such as `*.py, config/.env.{dev,prod}`."""
    patterns = re.findall(r"(?:\{[^{}]*\}|[^\s,])+", glob[:MAX_PATH]) if isinstance(glob, str) else []
    return [name.rpartition("/")[2] for each in patterns if each[0] != "!" for name in choices(each)]


def _readings(text: str) -> list[str]:
    """Some tools take a `file:` URL for a path, and some trim what they are given."""
    path = file_of(text)
    return list(dict.fromkeys([text, text.strip()])) if path is None else [path]
