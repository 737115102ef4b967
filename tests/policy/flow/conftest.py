import pytest

from tests.policy.flow.kit import Agent


@pytest.fixture(params=["Do the job.", ""], ids=["user heard", "gateway"])
def agent(request):
    return Agent(request.param)
