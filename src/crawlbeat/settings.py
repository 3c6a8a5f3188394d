"""Settings, read from CRAWLBEAT_* environment variables."""

import os
import secrets
import tempfile
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from crawlbeat.domain.common.errors import Invalid

Networks = Annotated[list[IPv4Network | IPv6Network], NoDecode]
Names = Annotated[list[str], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CRAWLBEAT_", env_ignore_empty=True, allow_inf_nan=False
    )

    home: Path = Field(default_factory=lambda: user_data_path("crawlbeat", appauthor=False))
    database_url: str | None = Field(None, repr=False)
    auto_migrate: bool = True
    broker_url: str | None = Field(None, repr=False)
    broker_queue: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{1,64}$")
    secret_key: str | None = Field(None, repr=False)
    public_url: str | None = None
    trusted_proxies: Networks = []
    allow_networks: Networks = []
    proxy_url: str | None = Field(None, repr=False)
    chromium: str | None = None
    step_modules: Names = []

    host_rate: float = Field(2, ge=0)
    host_connections: int = Field(8, ge=1, le=1000)
    host_patience_seconds: float = Field(120, ge=0)
    lease_seconds: float = Field(30, ge=1, le=86_400)
    shutdown_seconds: float = Field(5, ge=0)
    alert_gather_seconds: float = Field(15, ge=0, le=86_400)
    unclaimed_seconds: float = Field(3600, gt=0, le=1e8)

    history_days: float = Field(30, gt=0, le=36_500)
    task_history_hours: float = Field(24, gt=0, le=876_000)
    outbox_history_hours: float = Field(1, gt=0, le=876_000)

    log_level: str = "info"

    @field_validator("step_modules", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("trusted_proxies", "allow_networks", mode="before")
    @classmethod
    def _networks(cls, value: Any) -> Any:
        return [ip_network(network, strict=False) for network in cls._split(value)]

    def database(self) -> str:
        return self.database_url or f"sqlite:///{self._made_home() / 'crawlbeat.db'}"

    def secret(self) -> str:
        """The configured key, else the one in the home, which is made on first use."""
        if self.secret_key:
            return self.secret_key
        path = self._made_home() / "secret.key"
        if not path.exists():
            # Linked into place whole, so that processes that start together agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text().strip()

    def _made_home(self) -> Path:
        home = self.home.expanduser()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Invalid(f"cannot use {home}: {error.strerror}", field="CRAWLBEAT_HOME") from None
        return home


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(first["msg"], field=f"CRAWLBEAT_{first['loc'][0]}".upper()) from None
