from uuid import uuid4

import pytest

from harness.evidence.store import Chain
from harness.governor import Governor
from harness.policy import load_policy
from tests.support import policy_file


@pytest.fixture
def chain():
    chain = Chain("trace")
    yield chain
    chain.close()


@pytest.fixture
def governed(chain):
    """Opens a governor under a policy of the given keys. Its `envelopes` are those that it has written."""

    def open_run(policy=None, pins=None, **content):
        envelopes = []
        policy = policy or load_policy(policy_file(**content))
        governor = Governor(policy, chain, uuid4().hex, "test", pins=pins, listener=envelopes.append)
        governor.envelopes = envelopes
        return governor

    return open_run
