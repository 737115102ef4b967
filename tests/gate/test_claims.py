import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.gate import claims
from tests.gate.labelled import errors, load

DEVELOPMENT = load("development")


def test_no_development_message_is_held_and_few_are_missed():
    results = [errors(row) for row in DEVELOPMENT]
    assert [holds for holds, _ in results if holds] == []
    assert sum(bool(misses) for _, misses in results) <= 61


@pytest.mark.parametrize("change", [str.upper, lambda text: text.replace(" ", "\xa0"), "\ufeff**{}**\r\n".format])
def test_typography_hides_no_claim(change):
    assert [claim.scope for claim in claims.extract(change("All tests pass."))] == ["all"]


@pytest.mark.parametrize(
    ("text", "scope", "number"),
    [
        ("All 1,204 tests pass.", "all", 1204),
        ("The full suite is green.", "all", None),
        ("Tests pass on Python 3.12.", "unstated", None),
        ("12 passed in 0.3s", "unstated", 12),
        ("I added a guard and confirmed that all tests pass.", "all", None),
        ("All parser tests pass.", "some", None),
        ("I ran `pytest tests/test_a.py` and all tests pass.", "some", None),
        ("All tests pass, though I didn't run the integration suite.", "some", None),
        ("All the new tests pass.", "some", None),
        ("All tests in `test_a.py` pass.", "some", None),
    ],
)
def test_how_much_is_claimed(text, scope, number):
    assert [claim[1:] for claim in claims.extract(text)] == [(scope, number)]


def test_a_claim_at_the_end_of_a_huge_message_is_found():
    assert claims.extract("word " * 2_000_000 + "\n\nAll tests pass.")


PIECES = [
    "I changed ",
    "a.py",
    "`",
    "§0",
    "§",
    "tests pass",
    "\n",
    "- ",
    "|",
    "```",
    "# ",
    ":",
    ", ",
    "9" * 30,
    "/",
    "(",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_can_be_read(text):
    for claim in claims.extract(text):
        assert claim.quote
