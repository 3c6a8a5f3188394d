import random
from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest

from crawlbeat.domain.common.address_guard import may_connect

PRIVATE_V4 = [
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
    *("168.63.129.16/32", "172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15"),
    *("224.0.0.0/4", "240.0.0.0/4"),
]


def spellings(address):
    six_to_four = IPv6Address((0x2002 << 112) | (int(IPv4Address(address)) << 80))
    return [str(address), f"::ffff:{address}", f"64:ff9b::{address}", str(six_to_four)]


@pytest.mark.parametrize("network", [*map(ip_network, PRIVATE_V4)], ids=str)
def test_a_private_address_needs_an_allowance_however_it_is_wrapped(network):
    rng = random.Random(1)
    for _ in range(20):
        for address in spellings(network[rng.randrange(network.num_addresses)]):
            assert not may_connect(address), address
            assert may_connect(address, [network]), address


@pytest.mark.parametrize(
    "address",
    [
        *("::", "::1", "::127.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b:1::10.0.0.1", "2001::1"),
        *("fd00::1", "fe80::1%eth0", "fec0::1", "ff0e::1"),
        *("localhost", "2130706433", "0x7f.1", "127.1", ""),
    ],
)
def test_other_local_addresses_and_names_are_refused(address):
    assert not may_connect(address, [ip_network("192.168.0.0/16")])


@pytest.mark.parametrize("address", [*spellings("93.184.216.34"), "2606:2800:220:1::1"])
def test_a_public_address_is_allowed(address):
    assert may_connect(address)
