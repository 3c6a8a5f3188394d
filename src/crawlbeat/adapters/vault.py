"""Encryption of what users entrust to the service: secrets and the URLs of channels."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure


class FernetVault:
    def __init__(self, secret: str) -> None:
        key = hmac.digest(secret.encode(), b"crawlbeat stored secrets", "sha256")
        self._fernet = Fernet(base64.urlsafe_b64encode(key))
        self._fingerprint_key = hmac.digest(secret.encode(), b"crawlbeat fingerprints", "sha256")

    def seal(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode()

    def unseal(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            reason = "a stored secret was encrypted under another CRAWLBEAT_SECRET_KEY"
            raise TaskFailure(ErrorClass.VALIDATION, reason) from None

    def fingerprint(self, text: str) -> str:
        return hmac.digest(self._fingerprint_key, text.encode(), "sha256").hex()
