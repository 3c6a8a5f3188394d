"""A file that an export step wrote. It is kept in the database, so every instance can serve it."""

from dataclasses import dataclass, field
from datetime import datetime

from crawlbeat.domain.common.ids import new_uuid


@dataclass(slots=True)
class ExportFile:
    user_id: int
    run_id: int
    seller_id: int | None
    what: str
    format: str
    created_at: datetime
    expires_at: datetime  # while it is incomplete, when it counts as abandoned
    is_complete: bool = False
    row_count: int = 0
    size: int = 0
    chunk_count: int = 0
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    @property
    def filename(self) -> str:
        return f"{self.what}-{self.created_at:%Y%m%d-%H%M%S}.{self.format}"

    @property
    def path(self) -> str:
        return f"/api/v1/exports/{self.uuid}/download"

    @property
    def link(self) -> str:
        """The dashboard's path, which takes a browser's session instead of a token."""
        return f"/exports/{self.uuid}"
