"""A real browser, and Inspect's viewer to point it at.

with viewer("logs") as view, browser() as page:
    page.goto(view.url(log_path, sample=1, tab="messages"))
"""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests import peers
from tests.support import BIN

PATIENCE_SECONDS = 90
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def browser():
    """A page that can reach only files and this machine. `page.problems` lists script errors and other requests."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=peers.chromium(), args=[*_OFFLINE, "--disable-gpu"])
        page = chromium.new_page(viewport={"width": 1280, "height": 900})
        page.problems = []
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: page.problems.append(str(error)))

        def refuse(route):
            page.problems.append(f"request for {route.request.url}")
            route.abort()

        page.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
        try:
            yield page
        finally:
            chromium.close()


class Viewer:
    def __init__(self, logs, port):
        self.logs, self.home = Path(logs).resolve(), f"http://127.0.0.1:{port}/"

    def url(self, log, sample=None, epoch=1, tab="transcript"):
        address = f"{self.home}#/logs/{quote(Path(log).resolve().relative_to(self.logs).as_posix())}"
        return address if sample is None else f"{address}/samples/sample/{quote(str(sample), safe='')}/{epoch}/{tab}"


@contextmanager
def viewer(logs):
    """`inspect view`, serving the folder `logs` on a free port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [BIN / "inspect", "view", "start", "--log-dir", logs, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not _listening(port):
                assert server.poll() is None and time.monotonic() < deadline, "inspect view didn't start"
                time.sleep(0.1)
            yield Viewer(logs, port)
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
