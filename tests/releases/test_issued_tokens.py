"""Tokens that a released version issued are still good."""

import pytest

from crawlbeat.adapters.credentials import JwtSigner

pytestmark = pytest.mark.filterwarnings("error")

SECRET, CLAIMS = "an old secret", {"sub": "ana", "exp": 1}
FROM_0_1_0 = (
    "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJhbmEiLCJleHAiOjF9."
    "klYstrJS0T9C4b6pxeI__1BvpxmNCLRns2GnccTnswU"
)


def test_an_old_token_is_read_with_its_secret_alone():
    assert JwtSigner(SECRET).claims(FROM_0_1_0) == CLAIMS
    assert JwtSigner("another secret").claims(FROM_0_1_0) is None


def test_an_old_instance_can_read_a_new_token():
    assert JwtSigner(SECRET).sign(CLAIMS) == FROM_0_1_0
