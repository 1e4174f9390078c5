import json

import pytest

import exes
from tests.support.replying import replying


def test_a_proxys_502_and_504_are_retried():
    replies = [(502, {}, b"Bad Gateway"), (504, {}, b""), (200, {}, b'{"networks": []}')]
    with replying(*replies) as (host, _), exes.Client(f"http://{host}", "key") as client:
        assert client.networks() == []


def test_a_systems_own_fault_is_not_retried():
    fault = json.dumps({"code": "system_fault", "detail": "It broke."}).encode()
    with replying((502, {"content-type": "application/problem+json"}, fault)) as (host, calls):
        with exes.Client(f"http://{host}", "key") as client, pytest.raises(exes.SystemFault):
            client.networks()
        assert len(calls) == 1
