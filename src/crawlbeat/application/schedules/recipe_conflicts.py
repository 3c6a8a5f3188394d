"""Stops two schedules from filling one catalogue with different recipes.

Each crawl would undo the other's changes.
"""

from collections.abc import Collection

from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.catalogue.seller import recipes
from crawlbeat.domain.common.errors import Conflict
from crawlbeat.domain.workflows.model import Workflow


def refuse_conflicting_recipes(
    tx: Transaction, workflow: Workflow, others: Collection[int]
) -> None:
    """`others` are the ids of the workflows that are scheduled for the same sellers."""
    ours = recipes(workflow)
    if not ours or not others:
        return
    for definition_id in tx.definitions.current(others).values():
        other = tx.definitions.workflow(definition_id)
        for name, recipe in recipes(other).items():
            if ours.get(name, recipe) != recipe:
                raise Conflict(
                    f'a schedule of the workflow "{other.name}" already feeds the catalogue '
                    f'"{name}" of the same seller with another recipe; change the workflow of '
                    "that schedule, or give this crawl step another name",
                    code="CATALOGUE_CONFLICT",
                )
