"""Reading a policy from a file or by its built-in name."""

import os
from pathlib import Path

import yaml

from harness.errors import ConfigError
from harness.policy.engine import Policy
from harness.policy.models import PolicyFile

BUILTIN = Path(__file__).parent / "builtin"
PolicySource = str | os.PathLike[str] | Policy


def load_policy(source: PolicySource = "default") -> Policy:
    if isinstance(source, Policy):
        return source
    builtin = {path.stem: path for path in BUILTIN.glob("*.yaml")}
    path = builtin.get(str(source)) or Path(str(source)).expanduser().absolute()
    try:
        file = PolicyFile.model_validate(yaml.safe_load(path.read_bytes()))
        return Policy(file, None if str(source) in builtin else path)
    except OSError as error:
        fix = f"Give a policy file, or one of: {', '.join(sorted(builtin))}."
        raise ConfigError(f"Can't read the policy {path}: {error.strerror}. {fix}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise ConfigError(f"The policy {path} is invalid. Fix this: {error}") from None
