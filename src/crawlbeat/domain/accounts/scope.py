"""Whose rows a query may return."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class OwnerScope:
    """One user's rows, or everybody's.

    Every query that lists owned rows requires a scope. There is no default and None is refused, so
    a forgotten owner raises an error instead of returning everybody's rows.
    """

    owner: int | Literal["all"]

    def __post_init__(self) -> None:
        if self.owner != "all" and type(self.owner) is not int:
            raise TypeError(f"a scope needs a user's id, not {self.owner!r}")

    @property
    def is_all(self) -> bool:
        return self.owner == "all"


ALL_OWNERS = OwnerScope("all")
