"""Delivers messages to webhooks, and through Apprise to chats and e-mail.

It reaches the network only behind the address guard, and never touches the database.
"""

from crawlbeat.adapters.notify.channels import check_channel_url, describe_channel_url
from crawlbeat.adapters.notify.notifier import Notifier
from crawlbeat.adapters.notify.payloads import new_signing_secret

__all__ = ["Notifier", "check_channel_url", "describe_channel_url", "new_signing_secret"]
