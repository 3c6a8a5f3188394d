"""Fails unless this Python has exactly the packages and versions of constraints.txt."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

lines = (Path(__file__).parents[2] / "constraints.txt").read_text().splitlines()
pinned = {
    f"{canonicalize_name(pin.name)}{pin.specifier}"
    for pin in map(Requirement, lines)
    if pin.marker is None or pin.marker.evaluate()
}
installed = {
    f"{canonicalize_name(each.name)}=={each.version}"
    for each in distributions()
    if each.name != "crawlbeat"
}
if installed != pinned:
    sys.exit(
        f"Installed but not pinned: {sorted(installed - pinned)}\n"
        f"Pinned but not installed: {sorted(pinned - installed)}\n"
        "After a change of dependencies, run .ci/pins/refresh"
    )
print(f"All {len(installed)} packages are as pinned.")
