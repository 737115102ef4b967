"""What governance did in a run, or in several side by side."""
