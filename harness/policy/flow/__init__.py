"""Data flow: where one agent's values came from, and where they may go."""

from harness.policy.flow.labels import FlowFacts, FlowSections
from harness.policy.flow.tracker import Flow

__all__ = ["Flow", "FlowFacts", "FlowSections"]
