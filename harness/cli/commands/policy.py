import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harness.cli import shared

if TYPE_CHECKING:
    from harness.policy.authoring.rehearsal import Recording

_USUAL_FILES = ("harness.yaml", "policy.yaml")
_POLICY = click.option("--policy", "-p", "source", help="A file or a built-in name. [default: ./harness.yaml]")
_SOURCES = click.argument("sources", metavar="LOG|TRACE...", nargs=-1)
_CWD = click.option("--cwd", type=click.Path(resolve_path=True), help="The tools' folder, where it isn't on record.")
_TRACES = click.option("--trace", "traces", multiple=True, help=shared.TRACE_HELP)


@click.group()
def command() -> None:
    """Check, explain, replay and learn policies."""


@command.command()
@click.argument("sources", metavar="[POLICY]...", nargs=-1)
@_POLICY
def check(sources: tuple[str, ...], source: str | None) -> None:
    """Find errors and rules that can never match, and try the examples.

    Exits with 1 for a dead rule or a failed example, and with 2 if the policy can't be loaded.
    """
    from harness.governor.review import pinned_tools
    from harness.policy.authoring.check import check
    from harness.policy.authoring.replay import counted
    from harness.policy.load import read_policy

    faults = 0
    for each in [*sources, *filter(None, [source])] or [_usual()]:
        policy, reader = read_policy(each)
        problems = sorted(check(policy, pinned_tools(policy)), key=lambda problem: reader.line(problem.place))
        _say(reader.describe(place, message if fault else f"warning: {message}") for place, message, fault in problems)
        found = sum(problem.fault for problem in problems)
        size = f"{counted(len(policy.file.rules), 'rule')}, {counted(len(policy.file.examples), 'example')}"
        _say([f"{each}: {counted(found, 'fault') if found else 'OK'} ({size})."])
        faults += found
    sys.exit(1 if faults else 0)


@command.command()
@click.argument("tool")
@click.argument("arguments", metavar="[NAME=VALUE | JSON]...", nargs=-1)
@_POLICY
@click.option("--prompt", default="", help="What the user said.")
@click.option("--untrusted", multiple=True, help="Untrusted text that the agent has read. Repeatable.")
@click.option("--cwd", type=click.Path(resolve_path=True), help="The folder that the tool works in.")
@shared.as_json
def explain(
    tool: str,
    arguments: tuple[str, ...],
    source: str | None,
    prompt: str,
    untrusted: tuple[str, ...],
    cwd: str | None,
    as_json: bool,
) -> None:
    """Show the decision that a call would get, and why. Nothing is run."""
    from harness.governor.review import pinned_tools
    from harness.policy import Call
    from harness.policy.authoring.explain import decide, explain, parse_arguments
    from harness.policy.load import read_policy

    policy, reader = read_policy(source or _usual("default"))
    call = Call(tool, parse_arguments(arguments), "", pinned_tools(policy).get(tool), cwd)
    decision = decide(policy, call, prompt, untrusted)
    if as_json:
        click.echo(
            json.dumps({**decision.ruling._asdict(), "findings": [each._asdict() for each in decision.findings]})
        )
    else:
        _say(explain(policy, reader, call, decision))


@command.command()
@_SOURCES
@_POLICY
@_TRACES
@_CWD
@click.option("--all", "everything", is_flag=True, help="Show every change, not the first few of each rule.")
@click.option("--check", "strict", is_flag=True, help="Exit with 1 if a call that ran would be denied or newly held.")
@shared.audit_root
@shared.as_json
def replay(
    sources: tuple[str, ...],
    source: str | None,
    traces: tuple[str, ...],
    cwd: str | None,
    everything: bool,
    strict: bool,
    audit_root: str | None,
    as_json: bool,
) -> None:
    """Show what a policy would change in Inspect logs or stored traces. Nothing is run."""
    from harness.policy import load_policy
    from harness.policy.authoring.replay import replay

    result = replay(load_policy(source or _usual()), _recordings(sources, traces, audit_root, cwd))
    if as_json:
        click.echo(json.dumps(asdict(result)))
    else:
        _say(result.lines(everything))
    sys.exit(1 if strict and result.stricter else 0)


@command.command()
@_SOURCES
@_TRACES
@_CWD
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="Write to this new file.")
@shared.audit_root
def learn(
    sources: tuple[str, ...], traces: tuple[str, ...], cwd: str | None, output: str | None, audit_root: str | None
) -> None:
    """Write the least policy that admits the calls that ran in these logs or traces."""
    from harness.policy.authoring.learn import learn

    if output and Path(output).exists():
        raise click.UsageError(f"{output} exists. Name a new file.")
    text = learn(list(_recordings(sources, traces, audit_root, cwd)))
    with click.open_file(output or "-", "w", encoding="utf-8", lazy=True) as file:
        file.write(text)


@command.command()
def schema() -> None:
    """Print the JSON Schema of a policy file, for editors."""
    from harness.policy.authoring.schema import schema

    click.echo(schema(), nl=False)


def _usual(otherwise: str | None = None) -> str:
    if found := next(filter(lambda name: Path(name).is_file(), _USUAL_FILES), otherwise):
        return found
    raise click.UsageError(f"Name a policy: there is no {' or '.join(_USUAL_FILES)} in this folder.")


def _say(lines: Iterable[str]) -> None:
    from harness.governor import visible

    for line in lines:
        click.echo(visible(line))


def _recordings(
    sources: Sequence[str], traces: Sequence[str], audit_root: str | None, cwd: str | None
) -> Iterator["Recording"]:
    """A source is a log or a folder of logs if it looks like a path, and otherwise a trace."""
    from harness import settings
    from harness.governor.history import trace_recordings
    from harness.governor.review import pinned_tools

    if not sources and not traces:
        raise click.UsageError("Name a log, a folder of logs, or a trace.")
    logs = [each for each in sources if "/" in each or each.endswith((".eval", ".json")) or Path(each).exists()]
    named = [(each, False) for each in (*traces, *sources) if each not in logs]
    if logs:
        from harness.evals.calls import find_logs, log_recordings

        named += [(log, True) for each in logs for log in find_logs(each)]
    for name, is_log in named:
        root = settings.audit_root(audit_root)
        for recording in log_recordings(name) if is_log else trace_recordings(root, name, pinned_tools()):
            if cwd:
                recording.assume_folder(cwd)
            yield replace(recording, name=f"{Path(name).name}, {recording.name}") if len(named) > 1 else recording
