"""A scratch project, and ways to read what a conversation in it left behind."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

from harness import settings
from harness.claude import setup
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_chain
from harness.evidence.verify import verify_trace
from tests.claude import mail_server

MAIL = {"command": sys.executable, "args": ["-S", str(Path(__file__).with_name("mail_server.py"))]}
SECRET = "AKIA" + "QX7Z3M5TR2WB4KDN"
RULES = {
    "tools": {
        "mail/read*": {"effect": "read", "output": "untrusted"},
        "mail/send": {"targets": ["to"]},
    },
    "rules": [{"id": "no-purge", "tool": "mail/purge", "action": "deny", "reason": "Mail is kept."}],
}


@contextmanager
def mail_over_http():
    """The mail server on loopback. Gives its URL, and the set of each request's path and Authorization header."""
    seen = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.add((self.path, self.headers["Authorization"]))
            body = mail_server.respond(json.loads(self.rfile.read(int(self.headers["Content-Length"])))).encode()
            self.send_response(200 if body else 202)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.send_error(405)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def git(*args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    return subprocess.run(["git", *identity, *args], check=True, capture_output=True, text=True).stdout


def set_up(servers=None, gate=False, **policy):
    """Wire the current folder, and add `policy` to the starter policy. The gate's server is slow to start."""
    Path(".mcp.json").write_text(json.dumps({"mcpServers": servers or {}}))
    setup.init(Path.cwd(), setup.own_command())
    extend_policy(**policy)
    if not gate:
        wired = json.loads(Path(".mcp.json").read_text())
        del wired["mcpServers"]["harness-gate"]
        Path(".mcp.json").write_text(json.dumps(wired))


def extend_policy(**more):
    path = Path("harness.yaml")
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | more))


def effects():
    return Path("effects.log").read_text().splitlines() if Path("effects.log").exists() else []


def envelopes(trace):
    return list(read_chain(settings.audit_root(), trace))


def stamps(trace, kind):
    return [own for own in map(stamp, envelopes(trace)) if own["kind"] == kind]


def calls(trace):
    """`(tool, decision, outcome)` for each call's last envelope."""
    last = [each for each in envelopes(trace) if stamp(each)["kind"] in ("call", "result")]
    return [(stamp(each)["tool"], each["reasoning"]["runtime_decision"], stamp(each)["outcome"]) for each in last]


def fault(trace):
    return verify_trace(settings.audit_root(), trace, trusted_keys()).fault


def traces():
    return sorted(path.parent.name for path in settings.audit_root().glob("*/chain.jsonl"))
