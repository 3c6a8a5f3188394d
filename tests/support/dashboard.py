"""The dashboard on a real port, with or without an engine behind it."""

import re
from contextlib import ExitStack, contextmanager

import httpx

from crawlbeat.application.accounts import tokens
from crawlbeat.bootstrap import build_engine
from crawlbeat.entrypoints.api import create_app
from crawlbeat.entrypoints.dashboard import add_dashboard
from tests.support.api import SIGNER, serving, settings, user_named


class Site:
    def __init__(self, store, url):
        self.store, self.url = store, url

    def link(self, name="admin"):
        token = self.store.write(tokens.create_link, user_named(self.store, name), SIGNER)
        return f"{self.url}/sign-in/link?token={token}"

    def client(self, name=None):
        client = FormClient(base_url=self.url, verify=False, trust_env=False, timeout=60)
        if name:
            session = self.store.write(tokens.start_session, user_named(self.store, name), SIGNER)
            client.cookies.set("crawlbeat_session", session)
        return client


class FormClient(httpx.Client):
    def csrf(self):
        return re.search(r'name="csrf" value="([^"]+)"', self.get("/sign-in").text)[1]

    def send_form(self, path, files=None, **fields):
        return self.post(path, data={"csrf": self.csrf(), **fields}, files=files)


@contextmanager
def site_on(store, engine=False, **chosen):
    chosen = settings(**{"allow_networks": "127.0.0.0/8", "host_rate": 0} | chosen)
    app = create_app(store, chosen)
    add_dashboard(app)
    with ExitStack() as stack:
        if engine:
            engine = build_engine(chosen, store)
            engine.start()
            stack.callback(engine.stop, 1)
        yield Site(store, stack.enter_context(serving(app)))
