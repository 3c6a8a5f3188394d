"""The tables of users, credentials, sign-in attempts and secrets."""

from sqlalchemy import BigInteger, Boolean, Index, String, Text, UniqueConstraint

from crawlbeat.adapters.sql.core.tables import counter, optional, required, table
from crawlbeat.adapters.sql.types import Moment, Uuid

users = table(
    "crawlbeat_users",
    required("uuid", Uuid, unique=True),
    required("email", String(254), unique=True),
    optional("password_hash", Text),
    required("is_admin", Boolean),
    required("is_active", Boolean),
    counter("token_epoch"),
    required("created_at", Moment),
)

credentials = table(
    "crawlbeat_credentials",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("kind", String(16)),
    required("name", String(200)),
    required("scope", String(16)),
    required("created_at", Moment),
    optional("expires_at", Moment),
    Index("idx_credential_user", "user_id", "id"),
)

sign_ins = table(
    "crawlbeat_sign_ins",
    required("key", BigInteger, unique=True),
    counter("attempts"),
    required("first_at", Moment),
    Index("idx_sign_in_first", "first_at"),
)


secrets = table(
    "crawlbeat_secrets",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("name", String(64)),
    required("sealed", Text),
    required("updated_at", Moment),
    UniqueConstraint("user_id", "name"),
)
