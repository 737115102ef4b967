"""Other people's programs that we test against, each installed on first use in an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import portalocker
import pytest

FOLDER = Path(os.environ.get("HARNESS_PEERS", Path(__file__).parent.parent / ".peers"))
SHARED = Path(__file__).parent.parent.parent / "shared"
_USER_ENV = dict(os.environ)  # Installers need the real home, where their settings are.


def _once(name, *commands):
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    with portalocker.Lock(FOLDER / f"{name}.lock", timeout=900):
        done = folder / "installed"
        wanted = json.dumps([command[1:] for command in commands], default=str)
        if not done.exists() or done.read_text() != wanted:
            for command in commands:
                subprocess.run(command, cwd=folder, env=_USER_ENV, check=True, stdout=sys.stderr)
            done.write_text(wanted)
    return folder


def pip(name, *requirements):
    """The `bin` folder of an environment that holds `requirements`."""
    install = [FOLDER / name / "bin" / "python", "-m", "pip", "install", "-q", *requirements]
    return _once(name, [sys.executable, "-m", "venv", "."], install) / "bin"


def npm(name, *packages):
    """The `node_modules` folder that holds `packages`. Skips the test where Node.js is absent."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js")
    return _once(name, ["npm", "install", "--silent", "--prefix", ".", *packages]) / "node_modules"


def phionyx():
    return pip("phionyx", "phionyx-mcp-server==0.2.2", "phionyx-eval-inspect==0.1.0", "mcp<2")


def phionyx_verify(trace, audit_root, public_key):
    settings = {"PHIONYX_MCP_AUDIT_ROOT": str(audit_root), "PHIONYX_MCP_VERIFY_KEY": str(public_key)}
    command = [phionyx() / "phionyx-mcp", "verify-chain", "--trace", trace]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def rge(name):
    """A file of Phionyx's schema and sample chains, which their licence keeps out of this project."""
    path = Path(os.environ.get("HARNESS_RGE", SHARED / "rge"), name)
    if not path.exists():
        pytest.skip("needs Phionyx's RGE files; set HARNESS_RGE")
    return path


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
