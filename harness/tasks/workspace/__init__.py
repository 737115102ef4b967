"""The demo: its server, samples, policy and scorers."""
