import pytest

from tests.gate.conversation import Conversation, make_project


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


@pytest.fixture
def talk(project):
    with Conversation(project) as conversation:
        yield conversation
