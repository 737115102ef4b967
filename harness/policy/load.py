"""Reading a policy from a file or by its built-in name."""

import os
from pathlib import Path

from harness.errors import ConfigError
from harness.policy.engine import Policy
from harness.policy.reader import Reader
from harness.policy.section import nearest

BUILTIN = Path(__file__).parent / "builtin"
SIZE_LIMIT = 8 * 2**20
PolicySource = str | os.PathLike[str] | Policy


def load_policy(source: PolicySource = "default") -> Policy:
    return source if isinstance(source, Policy) else read_policy(source)[0]


def read_policy(source: str | os.PathLike[str]) -> tuple[Policy, Reader]:
    """A policy, and the reader that knows the line of each part of it."""
    builtin = {path.stem: path for path in sorted(BUILTIN.glob("*.yaml"))}
    choices = f"Give a policy file, or one of: {', '.join(builtin)}."
    # Inspect reads each `-T` value as YAML, so that `off` and `no` arrive as False, and `none` as None.
    if str(source).lower() in ("off", "none", "no", "false"):
        raise ConfigError(f"A policy can't be 'off' or 'none'. To record and change nothing, use 'audit'. {choices}")
    if not isinstance(source, str | os.PathLike) or source == "":
        raise ConfigError(f"{source!r} isn't a policy. {choices}")
    own = builtin.get(source.lower()) if isinstance(source, str) else None
    path = own or Path(source).expanduser().absolute()
    try:
        with open(path, "rb") as stream:
            data = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        beside = [each.name for each in path.parent.glob("*.y*ml")]
        hint = nearest(path.name, [*builtin, *beside])
        hint = hint if hint.endswith("?") else ""
        raise ConfigError(f"Can't read the policy {path}: {error.strerror}.{hint} {choices}") from None
    if len(data) > SIZE_LIMIT:
        raise ConfigError(f"The policy {path} is larger than {SIZE_LIMIT // 2**20} MiB.")
    reader = Reader(str(path))
    file = reader.read(data)
    try:
        policy = Policy(file, None if own else path)
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    return policy, reader
