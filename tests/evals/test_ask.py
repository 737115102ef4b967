"""A held call goes to the person at the terminal, and waits for nobody else."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from tests.evals.kit import SEND, Office, closing, decisions, governed_run, verified
from tests.support import ROOT, playing, policy_file

ASK = {"rules": [{"id": "check-mail", "tool": "send", "action": "ask", "reason": "Mail needs a look."}]}
SCRIPT = """
import fcntl, termios
from harness import govern
from tests.evals.kit import Office
from tests.support import playing, run

fcntl.ioctl(0, termios.TIOCSCTTY, 0)
office = Office()
model = playing(("send", {"to": "first"}), ("send", {"to": "second"}))
run(govern(office.task(), "policy.yaml"), model, display="plain")
open("sent.txt", "w").write(" ".join(office.sent))
"""


@pytest.mark.parametrize("display", ["none", "plain"])
def test_with_nobody_there_the_call_is_deferred(display):
    office = Office()
    (sample,) = governed_run(office.task(), playing(SEND), ASK, display=display).samples
    assert office.sent == []
    assert decisions(sample)[0] == ("send", "defer")


def test_a_person_approves_one_call_and_refuses_the_next():
    pty = pytest.importorskip("pty")
    policy_file(**ASK)
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "TERM": "dumb"}
    with subprocess.Popen([sys.executable, "-c", SCRIPT], env=environment, **terminal), open(ours, "r+b", 0) as screen:
        os.close(theirs)
        for recipient, key in ((b"first", b"a\n"), (b"second", b"r\n")):
            shown = b""
            while b"Reject (r)" not in shown:
                shown += screen.read(4096)
            assert recipient in shown
            assert b"Mail needs a look." in shown
            screen.write(key)
        with suppress(OSError):  # How Linux says that the other end has closed.
            screen.readall()
    assert Path("sent.txt").read_text() == "first"
    (sample,) = verified(read_eval_log(next(Path("logs").glob("*.eval")), resolve_attachments=True)).samples
    answers = [each["mcp_tool_audit"]["user_approval_state"] for each in closing(sample.events)[:2]]
    assert [answer["approved"] for answer in answers] == [True, False]
