"""The dashboard's cookies: the session, the CSRF token, and a notice shown after a redirect."""

import hmac
import secrets
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from crawlbeat.application.accounts.tokens import SESSION_LIFE
from crawlbeat.entrypoints.api.dependencies import Services

_LONGEST_NOTICE = 400  # characters; a cookie holds 4 KB


class Cookies:
    def __init__(self, request: Request, services: Services) -> None:
        self._sent, self._signer = request.cookies, services.signer
        self._is_secure = (services.settings.public_url or "").lower().startswith("https:")
        # The __Host- prefix stops other subdomains from setting these cookies.
        self._prefix = "__Host-crawlbeat_" if self._is_secure else "crawlbeat_"
        self._changed: dict[str, tuple[str, timedelta]] = {}

    @property
    def session(self) -> str:
        return self._get("session")

    def start_session(self, value: str) -> None:
        self._changed["session"] = value, SESSION_LIFE

    def end_session(self) -> None:
        self._changed["session"] = "", timedelta(0)

    def csrf_token(self) -> str:
        """Returns a signature of the session cookie, or of a random cookie before sign-in."""
        if not (subject := self.session or self._get("visitor")):
            subject = secrets.token_urlsafe(24)
            self._changed["visitor"] = subject, SESSION_LIFE
        return self._signer.sign({"csrf": subject}).rpartition(".")[2]

    def is_csrf_token(self, sent: str) -> bool:
        return hmac.compare_digest(sent.encode(errors="replace"), self.csrf_token().encode())

    def leave_notice(self, text: str, tone: str) -> None:
        signed = self._signer.sign({"notice": text[:_LONGEST_NOTICE], "tone": tone})
        self._changed["notice"] = signed, timedelta(minutes=1)

    def take_notice(self) -> dict[str, str] | None:
        if not (signed := self._get("notice")):
            return None
        self._changed["notice"] = "", timedelta(0)
        claims = self._signer.claims(signed)
        return claims if claims and "notice" in claims else None

    def write_to(self, response: Response) -> None:
        for name, (value, life) in self._changed.items():
            response.set_cookie(
                self._prefix + name,
                value,
                max_age=int(life.total_seconds()),
                secure=self._is_secure,
                httponly=True,
                samesite="lax",
            )

    def _get(self, name: str) -> str:
        if name in self._changed:
            return self._changed[name][0]
        return self._sent.get(self._prefix + name, "")
