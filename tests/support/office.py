"""A user who sets up channels, rules and secrets through the use cases."""

from crawlbeat.application.accounts import secrets
from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.bootstrap import channel_kit
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.execution.task import UNFINISHED
from crawlbeat.settings import Settings
from tests.support.world import World, eventually


class Office(World):
    def __init__(self, store):
        super().__init__(store)
        self.owner = store.read(lambda tx: tx.user_queries.matching(ALL_OWNERS, id=self.user))[0]
        self.kit = channel_kit(Settings(allow_networks="127.0.0.0/8"))

    def do(self, use_case, *args, **named):
        return self.store.write(use_case, self.owner, *args, **named)

    def channel(self, receiver, name="team"):
        """A webhook receiver refuses wrong signatures from now on."""
        channel = self.do(channels.create_channel, self.kit, name, receiver.url)
        receiver.secret = channel["signing_secret"]
        return channel

    def rule(self, channel="team", **terms):
        return self.do(alert_rules.create_rule, channel, **terms)

    def secret(self, name, value):
        self.do(secrets.set_secret, self.kit.vault, name, value)

    def perform(self, steps, seller=None):
        return self.ended(self.start(self.workflow(steps), seller))

    def deliveries(self):
        return self.rows("crawl_tasks", kind="alert")

    def drain(self):
        eventually(lambda: all(task.status not in UNFINISHED for task in self.deliveries()))
