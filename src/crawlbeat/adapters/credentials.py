"""Argon2 passwords and signed tokens."""

import base64
import hmac
from collections.abc import Mapping
from threading import BoundedSemaphore
from typing import Any

import jwt
from pwdlib import PasswordHash

_ALGORITHM = "HS256"
# A hash takes 64 MB and a core, so a flood of sign-ins must queue.
_HASHING = BoundedSemaphore(2)


class JwtSigner:
    def __init__(self, secret: str) -> None:
        # Derive a separate key, since the same secret also encrypts stored secrets.
        key = hmac.digest(secret.encode(), b"crawlbeat tokens", "sha256")
        # PyJWT 2.16 deprecates bare keys, and a JWK is the one form that every version takes.
        encoded = base64.urlsafe_b64encode(key).rstrip(b"=").decode()
        self._key = jwt.PyJWK({"kty": "oct", "k": encoded, "alg": _ALGORITHM})

    def sign(self, claims: Mapping[str, Any]) -> str:
        return jwt.encode(dict(claims), self._key, _ALGORITHM)

    def claims(self, token: str) -> dict[str, Any] | None:
        try:
            # Expiry is judged by the database's clock, which all instances share.
            return jwt.decode(token, self._key, [_ALGORITHM], options={"verify_exp": False})
        except jwt.InvalidTokenError, UnicodeError:
            return None


class Argon2Passwords:
    def __init__(self) -> None:
        self._hasher = PasswordHash.recommended()

    def hash(self, password: str) -> str:
        with _HASHING:
            return self._hasher.hash(password.encode(errors="surrogatepass"))

    def matches(self, password: str, hashed: str | None) -> bool:
        if hashed is None:
            self.hash(password)
            return False
        with _HASHING:
            return self._hasher.verify(password.encode(errors="surrogatepass"), hashed)
