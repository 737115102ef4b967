"""What `harness/agentdojo` adds to the task of inspect-evals: a scripted agent, a variant and stricter counts."""
