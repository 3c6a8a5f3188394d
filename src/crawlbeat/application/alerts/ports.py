"""Storage for channels, rules, incidents and deliveries."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.ports import Projection, RecordCommands, RecordQueries
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.alerts.channels import Channel, Rule
from crawlbeat.domain.alerts.incidents import Incident
from crawlbeat.domain.alerts.messages import Message


@dataclass(frozen=True, slots=True)
class ChannelKit:
    """The functions that channel use cases need besides storage."""

    vault: Vault
    check_url: Callable[[str], None]
    describe_url: Callable[[str], str]
    is_webhook: Callable[[str], bool]
    new_signing_secret: Callable[[], str]
    send: Callable[[str, Message, str | None], None]  # blocks; raises TaskFailure


class ChannelQueries(RecordQueries[Channel], Protocol):
    def find(self, ids: Collection[int]) -> dict[int, Channel]: ...

    def failing(self, scope: OwnerScope, limit: int) -> list[Channel]: ...


class ChannelCommands(RecordCommands[Channel], Protocol):
    def record_attempt(self, channel_id: int, error: str | None) -> None: ...


class RuleQueries(RecordQueries[Rule], Protocol):
    def covering(self, user_ids: Collection[int], seller_ids: Collection[int]) -> list[Rule]:
        """Returns the users' rules that name one of these sellers or cover all sellers."""

    def due(self, limit: int) -> list[int]:
        """Returns the ids of the rules whose digest is due."""


class RuleCommands(RecordCommands[Rule], Protocol):
    def delete_of_channel(self, channel_id: int) -> None: ...

    def prune_orphans(self) -> int:
        """Deletes one batch of the rules and incidents of deleted sellers."""


class IncidentQueries(RecordQueries[Incident], Protocol):
    def due(self, since: datetime) -> Incident | None:
        """Returns the oldest unreported incident, if it has waited since `since` or longer."""

    def last_told(self, like: Incident) -> datetime | None:
        """Returns when an incident with the same owner, cause and state was last reported."""

    def new_stalls(self, due_before: datetime, limit: int) -> list[Projection]:
        """Returns sellers' schedules that are late or cannot fire, and have no open incident."""


class IncidentCommands(RecordCommands[Incident], Protocol):
    def add_if_missing(self, new: Collection[Incident]) -> None: ...

    def lock_of_sellers(self, seller_ids: Collection[int]) -> list[Incident]: ...

    def lock_untold(self, like: Incident) -> list[Incident]:
        """Locks the unreported incidents that have the same owner, cause and state."""


class DeliveryQueries(Protocol):
    def newest(
        self, scope: OwnerScope, lane: str | None, before_id: int, limit: int
    ) -> list[Projection]:
        """Lists deliveries, newest first. It leaves out those that had nothing to send."""
