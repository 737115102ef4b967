"""The official MCP conformance suite gives the same results through the gateway as directly."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.gateway.rig import FIXTURE, listening, node_modules, over_http, report

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def checks(url, revision, folder):
    """The status of each check, by scenario."""
    command = [node_modules() / ".bin" / "conformance", "server", "--url", url, "--requirements", revision]
    subprocess.run([*command, "--output-dir", folder], capture_output=True)
    found = {}
    for path in Path(folder).glob("*/checks.json"):
        scenario = re.fullmatch(r"server-(.*)-\d{4}-\d\d-\d\dT.*", path.parent.name)[1]
        ran = json.loads(path.read_text())
        found[scenario] = sorted((each["id"], each["status"]) for each in ran if each["status"] != "INFO")
    return found


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_results_are_those_of_a_direct_run(revision):
    requirements = node_modules() / "@modelcontextprotocol/conformance/requirements" / f"{revision}.yaml"
    if int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) < 22:
        pytest.skip("the conformance suite needs Node.js 22")
    required = yaml.safe_load(requirements.read_text())["server"]
    with listening(*FIXTURE, "http") as (url, _):
        direct = checks(url, revision, "direct")
        with over_http({"fixture": {"url": url}}) as (gateway, _):
            through_http = checks(gateway, revision, "http")
        assert report().verified
    with over_http({"fixture": {"command": FIXTURE[0], "args": FIXTURE[1:]}}) as (gateway, _):
        through_stdio = checks(gateway, revision, "stdio")
    assert {status for scenario in required for _, status in direct[scenario]} == {"SUCCESS"}
    assert through_http == direct
    assert through_stdio == direct
    print(f"{revision}: {len(required)} required scenarios, {sum(len(direct[each]) for each in required)} checks")
