"""Makes each line of constraints.txt a dependency of this package."""

from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Pins(MetadataHookInterface):
    def update(self, metadata):
        constraints = Path(self.root).parents[1] / "constraints.txt"
        metadata["dependencies"] = constraints.read_text().splitlines()
