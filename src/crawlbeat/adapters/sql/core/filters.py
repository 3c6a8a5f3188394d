"""WHERE conditions that several subjects share."""

from typing import Any

import sqlalchemy as sa

from crawlbeat.domain.accounts.scope import OwnerScope


def in_scope(
    scope: OwnerScope, owner: sa.ColumnElement[Any], *, use_index: bool = True
) -> list[sa.ColumnElement[bool]]:
    """Keeps the rows whose `owner` column is in the scope.

    Pass `use_index=False` when another condition has a narrower index. Adding 0 to the column
    stops the planner from choosing the owner's index.
    """
    if scope.is_all:
        return []
    return [(owner if use_index else owner + 0) == scope.owner]


def containing(text: str, *columns: sa.Column[Any]) -> sa.ColumnElement[bool]:
    # SQLite folds the case of ASCII alone, so other scripts are tried in their usual cases.
    """Matches rows where any of the columns contains the text, ignoring case."""
    forms = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title()}
    return sa.or_(*(c.icontains(form, autoescape=True) for c in columns for form in sorted(forms)))
