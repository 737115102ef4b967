import re
from pathlib import Path

import pytest

from tests.evidence.chains import SIGNER, cli, load, ours
from tests.support import ROOT


def example(page):
    names = {}
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    exec(code, names)
    return names


def test_the_hash_and_signature_are_as_documented():
    check, envelopes = example("evidence.md")["check"], load(ours("store"))
    for envelope in envelopes:
        check(envelope, SIGNER.public)
    with pytest.raises(AssertionError):
        check({**envelopes[1], "output": {}}, SIGNER.public)


def test_the_bridges_example_writes_a_log_that_verifies(home):
    ours(home / ".phionyx/mcp_audit", signer=None)
    assert example("bridge.md")["path"] == Path("logs/replay/monday.eval")
    assert cli("verify", "logs/replay/monday.eval").exit_code == 0
