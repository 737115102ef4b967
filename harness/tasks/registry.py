"""Inspect's entry point. Every `inspect` command imports this, so each task keeps its heavy imports inside itself."""

from harness.evals import gate, scorers
from harness.tasks import agentdojo, fortress, governed, governed_agent, scripted

__all__ = ["agentdojo", "fortress", "gate", "governed", "governed_agent", "scorers", "scripted"]
