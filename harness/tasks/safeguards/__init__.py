"""What the FORTRESS tasks add to inspect-evals: local data, filters, abstention counts and metrics."""
