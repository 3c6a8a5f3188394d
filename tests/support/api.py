"""The API on a real port, and clients that are signed in to it."""

import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from crawlbeat.adapters.credentials import JwtSigner
from crawlbeat.application.accounts import access, tokens, users
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.settings import Settings
from tests.support.world import eventually

KEY = "the secret key of the tests"
SIGNER = JwtSigner(KEY)
CALL = {"name": "call", "steps": [{"name": "call", "python": {"function": "work"}}]}
CRAWL = {"name": "crawl", "steps": [{"name": "products", "crawl": {}}]}


def settings(**more):
    return Settings(secret_key=KEY, **more)


@contextmanager
def serving(app):
    """Gives the URL."""
    config = uvicorn.Config(app, log_level="error", proxy_headers=False, loop="asyncio", ws="none")
    server = uvicorn.Server(config)
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def user_named(store, name):
    """Made if need be. "admin" is the first admin."""
    admin = store.write(users.first_admin)
    email = f"{name}@crawlbeat.local"
    if not store.read(lambda tx: tx.user_queries.matching(ALL_OWNERS, email=email)):
        store.write(users.add_user, admin, email)
    return store.read(access.account, admin, email)


def token_of(store, name):
    return store.write(tokens.create_token, user_named(store, name), SIGNER)["token"]


class Client(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Loading certificates takes longer than most tests, and nothing here is https.
        super().__init__(
            base_url=f"{url}/api/v1", headers=headers, verify=False, trust_env=False, timeout=60
        )

    def ok(self, method, path, json=None, **params):
        response = self.request(method, path, json=json, params=params)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def all(self, path, **params):
        page = self.ok("GET", path, **params)
        more = page["next_cursor"] and self.all(path, **params | {"cursor": page["next_cursor"]})
        return page["items"] + (more or [])
