"""Ports for servers that cannot be given port 0, or that stop and come back."""

import random
import socket
from collections import deque
from contextlib import suppress

# Below the range from which the system serves port 0 and outgoing connections.
PORTS = range(15_000, 32_000)
_MOST_CLAIMS = 100
_claims = deque()


def spare_port():
    """A free TCP port that no other process running these tests will be given.

    The claim is the UDP port of the same number, which this process keeps.
    """
    for port in random.SystemRandom().sample(PORTS, 1000):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError), socket.socket() as probe:
            claim.bind(("127.0.0.1", port))
            probe.bind(("127.0.0.1", port))
            _claims.append(claim)
            if len(_claims) > _MOST_CLAIMS:
                _claims.popleft().close()
            return port
        claim.close()
    raise RuntimeError("there is no spare port")
