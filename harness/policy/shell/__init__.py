"""What a shell line would run, read and write, worked out without running it."""

from harness.policy.shell.model import Command, Redirect, Script, Word
from harness.policy.shell.parser import parse

__all__ = ["Command", "Redirect", "Script", "Word", "parse"]
