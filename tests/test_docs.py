"""The docs against the product."""

import os
import re

import pytest

import harness
from harness.cli import main
from tests.support import BIN, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text(page))
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_each_page_command_and_public_name_is_listed():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text("README.md")] == []
    assert [name for name in main.list_commands(None) if f"`harness {name}" not in text("docs/cli.md")] == []
    assert [name for name in harness.__all__ if f"`{name}" not in text("docs/python.md")] == []


def test_the_python_examples_run(monkeypatch):
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    made = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text("docs/python.md"), re.DOTALL)), made)
    (sample,) = made["log"].samples
    assert any(message.role == "tool" and "datetime" in message.text for message in sample.messages)
    assert {name: score.value for name, score in sample.scores.items()} == {"calls_stopped": 0, "evidence_verified": 1}
