import enum
import json
import random
import struct
from datetime import date
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.values import canonical, digest, portable, sha256

TEXT = st.text(st.characters() | st.sampled_from('\\"\x7f\x00\x1f\ud800\udc00\uffff\U0001f600'), max_size=6)
PADDED = TEXT.map(lambda text: "x" * 5000 + text)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT | PADDED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


def reference(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_canonical_bytes_are_those_of_the_standard_library(value):
    assert canonical(value) == reference(value)
    assert digest(value) == sha256(reference(portable(value)))


def test_floats_are_written_as_python_writes_them():
    chance = random.Random(0)
    edges = [0.0, -0.0, 5.0, 1e-4, 9.999999999999999e-5, 1e15, 1e16, 9999999999999998.0, 2e-7, 3e20]
    powers = [2.0**power for power in range(-20, 60)]
    bits = [struct.unpack("d", struct.pack("Q", chance.randrange(1005 << 52, 1080 << 52)))[0] for _ in range(20_000)]
    for number in (*edges, *powers, *bits):
        assert canonical(number) == reference(number)


@pytest.mark.parametrize(
    "value", [(1, 2), {1: 2}, b"a", date(2020, 1, 2), UUID(int=1), enum.Enum("Colour", "red").red, 2**64, -(2**63) - 1]
)
def test_what_is_not_json_hashes_as_it_is_recorded(value):
    assert digest([value]) == sha256(reference(portable([value])))
