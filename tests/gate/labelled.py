"""Scoring the extractor on labelled messages."""

from pathlib import Path

import yaml

from harness.gate import claims


def load(name):
    return yaml.safe_load((Path(__file__).parent / "messages" / f"{name}.yaml").read_bytes())


def errors(row):
    """What was read into the message, and what was missed in it."""
    found = claims.extract(row["text"])
    read = {claim.path for claim in found if isinstance(claim, claims.FileChanged)}
    read |= {"tests" for claim in found if isinstance(claim, claims.TestsPass)}
    labelled = {*row.get("files", ()), *(["tests"] if row.get("tests") else [])}
    return read - labelled, labelled - read
