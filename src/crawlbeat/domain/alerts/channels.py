"""Channels, and the rules that choose which changes each is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from crawlbeat.domain.catalogue.item import ChangeView
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.scheduling.triggers import CronTrigger


@dataclass(frozen=True, slots=True)
class Criteria:
    kinds: Sequence[str] = ()
    min_drop_percent: float | None = None
    price_below: float | None = None

    def passes(self, change: ChangeView) -> bool:
        if not self._wants(change["kind"]):
            return False
        if self.min_drop_percent is not None and change["kind"] == "price":
            # In decimals, and not by the rounded percentage, so that the limit is exact.
            old, new = Decimal(change["old"] or 0), Decimal(change["new"] or 0)
            if new >= old or (old - new) * 100 < old * Decimal(str(self.min_drop_percent)):
                return False
        if self.price_below is None:
            return True
        price = change["price"]
        return price is not None and Decimal(price) < Decimal(str(self.price_below))

    def _wants(self, kind: str) -> bool:
        if self.kinds:
            return kind in self.kinds
        if self.min_drop_percent is not None:
            return kind == "price"
        return self.price_below is None or kind in ("price", "new")


ALERT_LANE = "alert:"  # the deliveries to one channel


@dataclass(slots=True)
class Channel:
    user_id: int
    name: str
    description: str
    fingerprint: str  # a keyed hash of the URL, used to find duplicates
    sealed_url: str
    sealed_signing_secret: str | None  # webhooks have one
    created_at: datetime
    last_success_at: datetime | None = None
    last_failure_at: datetime | None = None
    error: str | None = None  # of the last attempt, if that failed
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    def unsealed(self, unseal: Callable[[str], str]) -> tuple[str, str | None]:
        """Its URL and its signing secret."""
        sealed_secret = self.sealed_signing_secret
        return unseal(self.sealed_url), unseal(sealed_secret) if sealed_secret else None


@dataclass(slots=True)
class Rule:
    user_id: int
    channel_id: int
    created_at: datetime
    seller_id: int | None = None
    on_changes: bool = True
    on_broken: bool = True
    kinds: list[str] = field(default_factory=list)
    min_drop_percent: float | None = None
    price_below: float | None = None
    # HH:MM in `timezone`; None alerts after each run.
    digest_at: str | None = None
    timezone: str = "UTC"
    next_digest_at: datetime | None = None
    digested_id: int = 0  # the last change that a digest has covered
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    @property
    def criteria(self) -> Criteria:
        return Criteria(self.kinds, self.min_drop_percent, self.price_below)

    def plan_digest(self, now: datetime) -> None:
        hour, _, minute = (self.digest_at or "").partition(":")
        self.next_digest_at = CronTrigger(f"{minute} {hour} * * *", self.timezone).next_after(now)
