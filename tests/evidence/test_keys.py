import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.evidence.keys import load_signer, read_key, trusted_keys
from tests.evidence.chains import SIGNER, cli, ours

KEY = SIGNER.public


def verifies(trace, *options):
    return cli("verify", "--trace", trace, "--audit-root", ".", *options).exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_key_file_saved_on_windows(encoding):
    Path("key.pub").write_text(f"# Zoë's key\n {KEY.upper()} \n\n# the end\n", encoding=encoding, newline="\r\n")
    assert trusted_keys(["key.pub"]) == {KEY}


def test_a_mistyped_private_key_is_not_echoed(monkeypatch):
    monkeypatch.setenv("PHIONYX_MCP_SIGNING_KEY", "ab" * 31 + "a")
    ran = cli("key", "export")
    assert ran.exit_code == 2
    assert "PHIONYX_MCP_SIGNING_KEY" in ran.stderr
    assert "abab" not in ran.output


def test_first_runs_at_once_agree_on_one_private_key(home):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: load_signer().public, range(8)))
    assert keys == trusted_keys()
    assert len(keys) == 1
    assert sorted(path.name for path in (home / ".phionyx/keys").iterdir()) == ["signing.key", "signing.pub"]
    assert os.name == "nt" or (home / ".phionyx/keys/signing.key").stat().st_mode & 0o777 == 0o600


def test_old_chains_verify_after_a_rotation(home):
    ours(".", "old", signer=None)
    ours(".", "both", signer=None)
    old = cli("key", "export").stdout.strip()
    assert cli("key", "rotate").exit_code == 0
    ours(".", "both", signer=None)
    new = cli("key", "export").stdout.strip()
    assert cli("key", "list").stdout == f"{new}  signing\n{old}  retired\n"
    assert read_key(str(home / ".phionyx/keys/signing.pub"), "").hex() == new != old
    assert verifies("old") and verifies("both")
    assert not verifies("both", "--key", new)
    cli("key", "export", "--to", "public")
    assert verifies("both", "--key", "public")
    cli("key", "distrust", old)
    assert not verifies("old")


def test_a_key_is_trusted_only_when_told():
    ours(".")
    assert not verifies("t")
    cli("key", "trust", KEY)
    assert verifies("t")
    assert not verifies("t", "--key", load_signer().public)


def test_the_verify_key_setting_replaces_the_machines_keys(monkeypatch):
    ours(".", "mine", signer=None)
    ours(".", "theirs")
    monkeypatch.setenv("PHIONYX_MCP_VERIFY_KEY", KEY)
    assert (verifies("mine"), verifies("theirs")) == (False, True)


def test_a_private_key_is_not_filed_as_a_public_one(home):
    own = load_signer().public
    assert "private key" in cli("key", "trust", home / ".phionyx/keys/signing.key").stderr
    assert cli("key", "distrust", own).exit_code == 2
    assert trusted_keys() == {own}


def test_a_key_from_the_environment_can_be_kept_trusted_but_not_rotated(monkeypatch):
    monkeypatch.setenv("PHIONYX_MCP_SIGNING_KEY", bytes(range(32)).hex())
    assert cli("key", "rotate").exit_code == 2
    cli("key", "trust", cli("key", "export").stdout)
    monkeypatch.delenv("PHIONYX_MCP_SIGNING_KEY")
    assert trusted_keys() == {KEY}
