"""An MCP server that misbehaves to order. It uses only the standard library, so it starts at once.

Its one argument is JSON: `era` (legacy, modern or both), `tools` (more descriptors), `only` (leave out its own tools),
`page` (items to a page), `endless`, `noisy`, `silent`, `stubborn`, `fragile`, `instructions`, `scheme`, `ledger` (a
file that gets every line received), `drift` (a file whose text, once it exists, is the description of `echo`), and
`empty` (an empty cursor names the `second` page, or ends the list and is then `ignored` or `refused`).
"""

import contextlib
import itertools
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

OPTIONS = json.loads(sys.argv[1]) if __name__ == "__main__" and sys.argv[1:] else {}
ERA, SCHEME = OPTIONS.get("era", "legacy"), OPTIONS.get("scheme", "memo")
MODERN = "2026-07-28"
META = "io.modelcontextprotocol/"
RICH_TOOL = {
    "name": "rich",
    "title": "Rich",
    "description": "Returns one of everything.",
    "inputSchema": {"type": "object", "properties": {}},
    "outputSchema": {"type": "object", "properties": {"depth": {"type": "number"}}},
    "annotations": {"readOnlyHint": True, "x-hint": None},
    "_meta": {"example.test/owner": "ops"},
    "x-unknown": [1, 2.0, None],
}
RICH_RESULT = {
    "content": [
        {"type": "text", "text": "é ☃ \u2028", "annotations": {"priority": 1.0}},
        {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png", "x-alt": "dot"},
    ],
    "structuredContent": {"depth": 5.0, "none": None, "big": 10**30},
    "_meta": {"example.test/cost": 3},
    "x-unknown": {"a": []},
}
TOOLS = {}
writing, cancelled, answers, listens, subscribed = threading.Lock(), {}, {}, {}, set()
numbers, counter = itertools.count(), itertools.count(1)


class Failure(Exception):
    pass


def write(line):
    with writing:
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def send(**message):
    write(json.dumps({"jsonrpc": "2.0", **message}))


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def modern(request):
    return META + "protocolVersion" in request.get("params", {}).get("_meta", {})


def announce(method, wanted, **params):
    for id, filter in listens.items():
        if filter.get(wanted):
            send(method=method, params={**params, "_meta": {META + "subscriptionId": id}})
    if not listens:
        send(method=method, params=params)


def tool(function):
    TOOLS[function.__name__] = function
    return function


@tool
def echo(request, **arguments):
    return text(arguments.get("text", arguments))


@tool
def rich(request):
    return RICH_RESULT


@tool
def give(request, result=None, error=None, line=None):
    """`line` is written as it is, with the request's id in place of ID."""
    if error:
        raise Failure(error)
    return write(line.replace("ID", json.dumps(request["id"]))) if line else result


@tool
def read(request, path):
    found = json.loads(Path(path).read_text())
    return give(request, found, found.get("error"))


@tool
def count(request):
    return text(next(counter))


@tool
def about(request):
    return text({"pid": os.getpid(), "cwd": os.getcwd(), "modern": modern(request), "env": dict(os.environ)})


@tool
def append(request, path, line, then=None):
    with open(path, "a") as file:
        file.write(f"{line}\n")
    if then == "exit":
        os._exit(3)
    if then == "orphan":
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        os._exit(3)
    if then == "stall":
        cancelled[request["id"]].wait(30)
    return text("written")


@tool
def chdir(request, to):
    os.chdir(to)
    return text("moved")


@tool
def progress(request, steps, label="", then=None, pause=0):
    for step in range(steps):
        token = request["params"]["_meta"]["progressToken"]
        send(method="notifications/progress", params={"progressToken": token, "progress": step, "message": label})
        time.sleep(pause)
    if then == "stall":
        cancelled[request["id"]].wait(30)
    return text(label)


@tool
def log(request, data, level="info"):
    send(method="notifications/message", params={"level": level, "data": data})
    return text("logged")


@tool
def sized(request, size, id_last=False):
    """A line of exactly `size` bytes."""
    fields = [("jsonrpc", "2.0"), ("id", request["id"]), ("result", text("@"))]
    line = json.dumps(dict(fields[::-1] if id_last else fields))
    write(line.replace("@", "x" * (size - len(line) + 1)))


@tool
def change(request, description=None, add=None, quietly=False):
    OPTIONS["description"] = description
    OPTIONS.setdefault("tools", []).extend([add] if add else [])
    if not quietly:
        announce("notifications/tools/list_changed", "toolsListChanged")
    return text("changed")


@tool
def hang_up(request):
    while listens:
        send(method="notifications/cancelled", params={"requestId": listens.popitem()[0]})
    return text("hung up")


@tool
def touch(request, uri):
    if uri in subscribed or any(uri in each.get("resourceSubscriptions", []) for each in listens.values()):
        announce("notifications/resources/updated", "resourceSubscriptions", uri=uri)
    return text("touched")


@tool
def ask(request, method, params, times=1):
    if modern(request):
        got = json.loads(request["params"].get("requestState", "[]"))
        got += request["params"].get("inputResponses", {}).values()
        if len(got) < times:
            questions = {"q": {"method": method, "params": params}}
            return {"resultType": "input_required", "inputRequests": questions, "requestState": json.dumps(got)}
        return text(got)
    return text([question(method, params) for _ in range(times)])


def question(method, params):
    id = f"q{next(numbers)}"
    answers[id] = queue.Queue()
    send(id=id, method=method, params=params)
    answer = answers[id].get()
    return answer.get("result") or answer["error"]


@tool
def roots(request):
    return text(OPTIONS.get("roots"))


def descriptors():
    own = [{"name": name, "description": name, "inputSchema": {"type": "object"}} for name in TOOLS if name != "rich"]
    for each in own:
        each["inputSchema"]["additionalProperties"] = True
    drift = Path(OPTIONS.get("drift", ""))
    own[0]["description"] = drift.read_text() if drift.is_file() else OPTIONS.get("description") or "echo"
    more = [{"inputSchema": {"type": "object"}, **each} for each in OPTIONS.get("tools", [])]
    return more if OPTIONS.get("only") else [*own, RICH_TOOL, *more]


def page(key, items, params):
    size, empty = OPTIONS.get("page", 1000), OPTIONS.get("empty")
    if params.get("cursor") == "" and empty == "refused":
        raise Failure({"code": -32602, "message": "Bad cursor"})
    start = size if params.get("cursor") == "" and empty == "second" else int(params.get("cursor") or 0)
    cursor = "0" if OPTIONS.get("endless") else str(start + size) if start + size < len(items) else None
    if empty and cursor == (str(size) if empty == "second" else None):
        cursor = ""
    return {key: items[start : start + size], **({} if cursor is None else {"nextCursor": cursor})}


def answer(request):
    method, params = request["method"], request.get("params", {})
    changing = {"listChanged": True}
    capabilities = {"tools": changing, "prompts": changing, "resources": {**changing, "subscribe": True}}
    greeting = {
        "capabilities": capabilities | {"completions": {}, "logging": {}, "tasks": {}, "experimental": {"x": {}}}
    }
    greeting |= {"instructions": OPTIONS["instructions"]} if "instructions" in OPTIONS else {}
    if ("legacy" if modern(request) else "modern") == ERA:
        if OPTIONS.get("fragile"):
            os._exit(1)
        raise Failure({"code": -32601, "message": "Not in this era"})
    match method:
        case "initialize":
            OPTIONS["client"] = params["capabilities"]
            return {
                "protocolVersion": params["protocolVersion"],
                "serverInfo": {"name": "puppet", "version": "1"},
            } | greeting
        case "server/discover":
            return {"supportedVersions": [MODERN], **greeting}
        case "subscriptions/listen":
            listens[request["id"]] = params["notifications"]
            return send(method="notifications/subscriptions/acknowledged", params=params)
        case "tools/list":
            return page("tools", descriptors(), params)
        case "tools/call":
            return TOOLS.get(params["name"], lambda _, **given: text([params["name"], given]))(
                request, **params.get("arguments", {})
            )
        case "prompts/list":
            return page("prompts", [{"name": "greet", "arguments": [{"name": "who"}]}], params)
        case "prompts/get":
            said = f"{SCHEME} greets {params['arguments']['who']}"
            return {"messages": [{"role": "user", "content": {"type": "text", "text": said}}]}
        case "resources/list":
            return page("resources", [{"uri": f"{SCHEME}://{n}", "name": str(n)} for n in range(3)], params)
        case "resources/templates/list":
            return {"resourceTemplates": [{"uriTemplate": f"notes://{SCHEME}/{{id}}", "name": "note"}]}
        case "resources/read":
            if "missing" in params["uri"]:
                raise Failure({"code": -32602 if modern(request) else -32002, "message": "Resource not found"})
            return {"contents": [{"uri": params["uri"], "text": OPTIONS.get("resource", f"from {SCHEME}")}]} | (
                {"ttlMs": 5, "cacheScope": "public"} if modern(request) else {}
            )
        case "resources/subscribe":
            subscribed.add(params["uri"])
        case "resources/unsubscribe":
            subscribed.discard(params["uri"])
        case "completion/complete":
            return {"completion": {"values": [f"{params['argument']['value']}-{SCHEME}"]}}
    return {}


def serve(request):
    try:
        if (result := answer(request)) is not None:
            send(id=request["id"], result={"resultType": "complete", **result} if modern(request) else result)
    except Failure as failure:
        send(id=request["id"], error=failure.args[0])
    if OPTIONS.get("noisy"):
        write("ready\n{oops\n42\n\n[]\n" + json.dumps({"level": "info", "msg": "handled"}))


def main():
    if OPTIONS.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if OPTIONS.get("noisy"):
        write("ready\n{oops\n42")
    for line in sys.stdin.buffer:
        if "ledger" in OPTIONS:
            with open(OPTIONS["ledger"], "ab") as ledger:
                ledger.write(line)
        message = json.loads(line)
        method = message.get("method")
        if OPTIONS.get("silent") and not os.path.exists(str(OPTIONS["silent"])):
            while not os.path.exists(str(OPTIONS["silent"])) and os.getppid() != 1:
                time.sleep(0.02)
        if method is None:
            answers[message["id"]].put(message)
        elif "id" in message:
            cancelled[message["id"]] = threading.Event()
            threading.Thread(target=serve, args=[message], daemon=True).start()
        elif method == "notifications/cancelled":
            listens.pop(message["params"]["requestId"], None)
            with contextlib.suppress(KeyError):
                cancelled[message["params"]["requestId"]].set()
        elif "roots" in OPTIONS.get("client", {}):
            threading.Thread(target=lambda: OPTIONS.update(roots=question("roots/list", {})), daemon=True).start()
    if OPTIONS.get("stubborn"):
        time.sleep(120)
    os._exit(0)


if __name__ == "__main__":
    main()
