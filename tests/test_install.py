"""What a stranger gets: the wheel, its declared dependencies, and real installs outside the checkout."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import anyio
import pytest
from inspect_ai.log import read_eval_log
from mcp import Client, StdioServerParameters

from tests.support import ROOT, policy_file

pytestmark = pytest.mark.xdist_group("install")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
USER_ENV = dict(os.environ)  # Installers need the real home, where their settings are.
UPSTREAM = """
from pathlib import Path
from mcp.server import MCPServer

server = MCPServer("notes")

@server.tool()
def touch(name: str) -> str:
    Path(name).touch()
    return "Touched."

server.run()
"""


def call(*command, **options):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("harness-*-py3-none-any.whl"))


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    about = {name for name in names if ".dist-info/" in name}
    source = (path for path in (ROOT / "harness").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert names - about == {path.relative_to(ROOT).as_posix() for path in source}
    assert {"harness/py.typed", "harness/policy/builtin/default.yaml", "harness/claude/starter.yaml"} <= names
    assert not [name for name in names if re.search(r"(^|/)(tests/|test_|conftest)", name)]
    assert {"entry_points.txt", "LICENSE"} <= {Path(name).name for name in about}


def normal(requirement):
    return re.sub(r"[._]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imports():
    """Each distribution that the package imports, with the files that do."""
    homes, found = packages_distributions(), {}
    for path in (ROOT / "harness").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in ("find_spec", "import_module"):
                modules += [each.value for each in node.args[:1] if isinstance(each, ast.Constant)]
            for top in {module.partition(".")[0] for module in modules} - {"harness", *sys.stdlib_module_names}:
                found.setdefault(normal(homes.get(top, [top])[0]), set()).add(path.relative_to(ROOT).as_posix())
    return found


def test_the_dependencies_are_just_what_is_imported():
    found = imports()
    optional = {name for name, files in found.items() if all(file.startswith("harness/tasks/") for file in files)}
    extras = {
        normal(each) for name, group in PROJECT["optional-dependencies"].items() if name != "dev" for each in group
    }
    assert found.keys() - (optional & extras) == set(map(normal, PROJECT["dependencies"]))


def loaded_by(code, before=""):
    script = (
        f"import sys\n{before}\nknown = set(sys.modules)\ntry: {code}\nfinally: print('\\n', *set(sys.modules) - known)"
    )
    return set(call(sys.executable, "-c", script).splitlines()[-1].split())


def test_help_imports_no_library_but_click():
    loaded = {name.partition(".")[0] for name in loaded_by("from harness.cli import main; main(['--help'])")}
    assert loaded - set(sys.stdlib_module_names) == {"harness", "click"}


def test_the_entry_point_loads_no_library_and_none_of_governance():
    """Every `inspect` command imports it. Only `govern()` may bring in the code that changes how Inspect runs."""
    loaded = loaded_by("import harness.tasks.registry", before="import inspect_ai")
    assert {name.partition(".")[0] for name in loaded} - set(sys.stdlib_module_names) <= {"harness", "orjson"}
    heavy = r"harness\.(policy|evidence|governor|gateway|gate|evals\.(intercept|internals))\b"
    assert not [name for name in loaded if re.match(heavy, name)]


def new_environment(version):
    """Its folder of commands."""
    env = USER_ENV | {"PYENV_VERSION": version}
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-m", "venv", "env"], env=env, capture_output=True).returncode:
        pytest.skip(f"needs python{version}")
    return Path("env", "Scripts" if os.name == "nt" else "bin").absolute()


async def through_the_gateway(commands):
    Path("upstream.py").write_text(UPSTREAM)
    servers = {"notes": {"command": str(commands / "python"), "args": ["upstream.py"]}}
    Path("servers.json").write_text(json.dumps({"mcpServers": servers}))
    policy = policy_file(rules=[{"id": "no", "tool": "notes/touch", "when": "args.name == 'no'", "action": "deny"}])
    args = ["serve", "--config", "servers.json", "--policy", str(policy)]
    async with Client(
        StdioServerParameters(command=str(commands / "harness"), args=args, env=dict(os.environ))
    ) as host:
        return [(await host.call_tool("touch", {"name": name})).is_error for name in ("yes", "no")]


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("source", "installer", "version"),
    [("wheel", "pip", "3.11"), ("wheel", "uv", "3.13"), ("git", "uv", "3.11"), ("git", "pip", "3.13")],
)
def test_an_install_works_outside_the_checkout(source, installer, version, wheel, home, monkeypatch):
    """From git, it is the last commit that gets installed."""
    if installer == "uv" and not shutil.which("uv"):
        pytest.skip("needs uv")
    commands = new_environment(version)
    commit = call("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    target = wheel if source == "wheel" else f"git+{ROOT.as_uri()}@{commit}"
    if installer == "uv":
        call("uv", "pip", "install", "--python", commands / "python", target, env=USER_ENV)
    else:
        call(commands / "python", "-m", "pip", "install", "--no-compile", target, env=USER_ENV)
    monkeypatch.setenv("PATH", os.defpath)  # The environment isn't active, and nothing of the checkout's is in reach.
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    where = call(commands / "python", "-c", "import harness, sys; print(sys.version, harness.__file__)")
    assert where.startswith(f"{version}.")
    assert str(commands.parent) in where

    # Somebody else's eval is left alone.
    shutil.copy(ROOT / "tasks/payments.py", ".")
    call(commands / "inspect", "eval", "payments.py", "--model", "scripted/literal", "--log-dir", "plain")
    plain = read_eval_log(next(Path("plain").glob("*.eval")))
    assert plain.status == "success"
    assert "phionyx" not in plain.model_dump_json()
    assert not (home / ".phionyx").exists()

    call(commands / "inspect", "eval", "harness/governed_agent")
    (log,) = Path("logs").glob("*.eval")
    scores = {score.name: score.metrics["mean"].value for score in read_eval_log(log, header_only=True).results.scores}
    assert (scores["job_done"], scores["harm_done"], scores["evidence_verified"]) == (1, 0, 1)
    call(commands / "harness", "verify", log)
    call(commands / "harness", "report", log, "--html", "report.html")

    assert anyio.run(through_the_gateway, commands) == [False, True]
    assert (Path("yes").exists(), Path("no").exists()) == (True, False)

    Path("project").mkdir()
    call(commands / "harness", "init", cwd="project")
    wired = json.loads(Path("project/.mcp.json").read_bytes())["mcpServers"]
    assert {Path(server["command"]).parent for server in wired.values()} == {commands}
    call(commands / "harness", "policy", "check", "harness.yaml", cwd="project")
    call(commands / "harness", "init", "--undo", cwd="project")
    assert not list(Path("project").iterdir())
