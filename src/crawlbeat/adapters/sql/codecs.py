"""A catalogue's dataclasses as JSON columns, and back."""

from typing import Any

from crawlbeat.domain.catalogue.baseline import Baseline, Place
from crawlbeat.domain.common.stored import from_stored


def baseline_document(baseline: Baseline | None) -> dict[str, Any] | None:
    """Each place is a row of values, since there may be a hundred thousand."""
    if baseline is None:
        return None
    return {
        "reader": baseline.reader,
        "recipe": baseline.recipe,
        "language": baseline.language,
        "is_summary": baseline.is_summary,
        "places": [(key, *place) for key, place in baseline.places.items()],
    }


def baseline_from(stored: dict[str, Any] | None) -> Baseline | None:
    if stored is None:
        return None
    places = {row[0]: Place(*row[1 : len(Place._fields) + 1]) for row in stored.get("places", ())}
    return from_stored(Baseline, stored | {"places": places})
