"""Which addresses a request made for a user may reach."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
_IPV6_UNICAST = IPv6Network("2000::/3")
# `is_global` accepts these, on some or all versions of Python.
_NOT_PUBLIC: Networks = (
    IPv4Network("168.63.129.16/32"),  # Azure's platform services
    IPv4Network("192.0.0.0/24"),  # protocol assignments
    IPv4Network("192.88.99.0/24"),  # 6to4 relays
    IPv6Network("2001::/23"),  # protocol assignments, with Teredo
    IPv6Network("3fff::/20"),  # documentation
)


def may_connect(address: str, allowed: Networks = ()) -> bool:
    """Whether a numeric address is public or was allowed by the operator. A name is neither."""
    try:
        target = _unwrapped(ip_address(address))
    except ValueError:
        return False
    return any(target in network for network in allowed) or _is_public(target)


def refusal(host: str) -> TaskFailure:
    """Names the host as the user wrote it, so that its private address is not leaked."""
    return TaskFailure(
        ErrorClass.VALIDATION,
        f"{host} is not a public address; the operator can allow it with CRAWLBEAT_ALLOW_NETWORKS",
    )


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that a mapped, 6to4 or NAT64 address leads to."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _IPV6_UNICAST)
        and not any(address in network for network in _NOT_PUBLIC)
    )
