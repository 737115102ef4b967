"""Checks on labelled arguments."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import Field

from harness.policy.call import Call, Finding
from harness.policy.section import Names, Section
from harness.values import strings


class ArgumentFacts(Section):
    paths: Names = Field(default=[])
    """Arguments that name files."""


class Scope(Section):
    allow: Names | None = None
    """When present, everything else is denied."""
    deny: Names = Field(default=[])


class ArgumentSections(Section):
    paths: Scope = Scope()
    """Relative to the policy file. `$CWD` is the folder that the tool works in."""


def check_paths(call: Call, facts: ArgumentFacts, scope: Scope, base: Path) -> Iterator[Finding]:
    cwd = call.cwd or os.getcwd()

    def covers(pattern: str, path: str) -> bool:
        if not pattern.startswith("**"):
            pattern = os.path.realpath(base / os.path.expanduser(pattern.replace("$CWD", cwd)))
        return fnmatchcase(path, pattern) or fnmatchcase(path, os.path.join(pattern, "*"))

    for given in strings([call.arguments.get(name) for name in facts.paths]):
        path = os.path.realpath(os.path.join(cwd, os.path.expanduser(given)))
        if any(covers(pattern, path) for pattern in scope.deny):
            yield Finding("paths", "deny", "paths.deny", f"{given} is a denied path.")
        elif scope.allow is not None and not any(covers(pattern, path) for pattern in scope.allow):
            yield Finding("paths", "deny", "paths.allow", f"{given} is outside the allowed paths.")
        else:
            yield Finding("paths")
