"""The Inspect side."""
