"""Nobody looks at the pictures, so the shop needs no library to scale them."""

from types import SimpleNamespace


class Unscaled:
    def generate_thumbnail(self, source, **options):
        return SimpleNamespace(url=f"/media/{source}")
