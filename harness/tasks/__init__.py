"""Packaged Inspect tasks."""
