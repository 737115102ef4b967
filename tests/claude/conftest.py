from pathlib import Path

import pytest

from tests.claude.rig import Claude


@pytest.fixture
def claude(home):
    with Claude(Path.cwd(), home) as rig:
        yield rig
