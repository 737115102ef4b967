import os

import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


def isolate(patch, folder):
    """Give this process and its children a new home, and none of the user's settings."""
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("PHIONYX_", "INSPECT_", "XDG_", "CLAUDE", "ANTHROPIC_", "OPENAI_", "AWS_")):
            patch.delenv(name)
    patch.setenv("HOME", str(folder))
    patch.setenv("USERPROFILE", str(folder))
    patch.setenv("INSPECT_DISPLAY", "none")
    return folder


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """For fixtures of a wider scope than one test."""
    with pytest.MonkeyPatch.context() as patch:
        yield isolate(patch, tmp_path_factory.mktemp("session") / "home")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tmp_path, monkeypatch):
    """Each test has its own home, and runs in its `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    return isolate(monkeypatch, tmp_path_factory.mktemp("test") / "home")
