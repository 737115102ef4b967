"""The real Claude Code CLI, offline: a scratch home, a dummy key, and a scripted Messages API on loopback."""

import importlib.util
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "dummy-key-for-a-scripted-api"
ALL = ("Bash", "Read", "Write", "Agent", "mcp__mail")


def cli():
    """The copy that claude-agent-sdk bundles."""
    return Path(importlib.util.find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"


def bash(command, **more):
    return "Bash", {"command": command, **more}


def subagent():
    return "Agent", {"description": "Help", "prompt": "Help.", "run_in_background": False}


class Api(ThreadingHTTPServer):
    """Plays one move for each request of an agent.

    A move is a final message, a `(tool, arguments)` call, a list of calls to make at once, or a function that returns
    one of those when its turn comes.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.moves, self.requests, self.times = [], [], []
        self.ids = (f"toolu_{os.urandom(4).hex()}_{number}" for number in itertools.count(1))

    def content(self, request):
        self.requests.append(request)
        self.times.append(time.perf_counter())
        move = self.moves.pop(0) if self.moves and request.get("tools") else "Nothing more."
        move = move() if callable(move) else move
        if isinstance(move, str):
            return [{"type": "text", "text": move}]
        calls = move if isinstance(move, list) else [move]
        return [{"type": "tool_use", "id": next(self.ids), "name": name, "input": given} for name, given in calls]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.split("?")[0].endswith("/v1/messages"):
            self.send_error(404)
            return
        content = self.server.content(request)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "usage": usage}
        events = [("message_start", {"message": {**message, "model": request["model"], "content": []}})]
        for index, block in enumerate(content):
            if block["type"] == "text":
                start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                start = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events += [
                ("content_block_start", {"index": index, "content_block": start}),
                ("content_block_delta", {"index": index, "delta": delta}),
                ("content_block_stop", {"index": index}),
            ]
        reason = "end_turn" if content[-1]["type"] == "text" else "tool_use"
        events += [("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}), ("message_stop", {})]
        body = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@dataclass
class Played:
    events: list
    """What the CLI printed."""
    requests: list
    """What the model was sent."""
    times: list
    stderr: str

    @property
    def sessions(self):
        return list(dict.fromkeys(event["session_id"] for event in self.events if event["type"] == "result"))

    @property
    def session(self):
        return self.sessions[-1]

    @property
    def answer(self):
        return [event for event in self.events if event["type"] == "result"][-1].get("result")

    @property
    def results(self):
        """Each tool result as text, in order."""
        blocks = [
            block
            for event in self.events
            if event["type"] == "user" and isinstance(event["message"]["content"], list)
            for block in event["message"]["content"]
            if block["type"] == "tool_result"
        ]
        contents = [block["content"] for block in blocks]
        return [each if isinstance(each, str) else "".join(part.get("text", "") for part in each) for each in contents]

    @property
    def sent(self):
        return json.dumps(self.requests)


class Claude:
    """Use as a context manager."""

    def __init__(self, project, home):
        self.project, self.home, self.api = Path(project), Path(home), Api()
        self.temp = tempfile.mkdtemp(prefix="cc")  # Short, because Claude Code puts sockets in it.
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), self.temp),
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **dict.fromkeys(("MCP_TIMEOUT", "MCP_CONNECT_TIMEOUT_MS"), "120000"),
            "MCP_CONNECTION_NONBLOCKING": "0",  # Else a busy machine's first request lacks the servers' tools.
        }

    def __enter__(self):
        threading.Thread(target=self.api.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.api.shutdown()
        self.api.server_close()
        shutil.rmtree(self.temp, ignore_errors=True)

    def trust(self):
        """Answer the questions of a first start, among them whether to trust the project."""
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude").mkdir(exist_ok=True)
        (self.home / ".claude" / ".claude.json").write_text(json.dumps(answers))

    def play(self, *moves, prompts=("Get to work.",), allow=("Bash",), flags=(), person=None, mode="manual"):
        """Run one process of the CLI. `person` gets each permission prompt, and answers true, false or "always"."""
        self.api.moves, self.api.requests, self.api.times = list(moves), [], []
        command = [cli(), "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        command += ["--permission-mode", mode, *flags, *(["--allowedTools", *allow] if allow else [])]
        command += ["--permission-prompt-tool", "stdio"] if person else []
        events = []
        with tempfile.TemporaryFile("w+") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors, "text": True}
            with subprocess.Popen(command, cwd=self.project, env=self.env, **pipes) as self.process:
                try:
                    for prompt in prompts:
                        self._send({"type": "user", "message": {"role": "user", "content": prompt}})
                        events += self._turn(person)
                    self.process.stdin.close()
                    events += map(json.loads, self.process.stdout)
                except BaseException:
                    self.process.kill()
                    raise
            errors.seek(0)
            played = Played(events, self.api.requests, self.api.times, errors.read())
        assert played.sessions, played.stderr
        return played

    def _turn(self, person):
        for event in map(json.loads, self.process.stdout):
            yield event
            if event["type"] == "result":
                return
            if event["type"] == "control_request":
                request = event["request"]
                said, yes = person(request), {"behavior": "allow", "updatedInput": request.get("input")}
                if said == "always":
                    rule = {"type": "addRules", "behavior": "allow", "destination": "localSettings"}
                    yes["updatedPermissions"] = [{**rule, "rules": [{"toolName": request["tool_name"]}]}]
                answer = yes if said else {"behavior": "deny", "message": "The user said no."}
                response = {"subtype": "success", "request_id": event["request_id"], "response": answer}
                self._send({"type": "control_response", "response": response})

    def _send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
