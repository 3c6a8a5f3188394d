"""Channel URLs: which ones a user may name, and how to show one without its secrets."""

import logging
from typing import Any

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.urls import MAX_URL_BYTES, absolute, host_of

# Apprise also writes to the desktop, syslog and devices, and runs programs. So services and
# options are listed, and one that a later Apprise adds stays out until someone has read it.
SMTP = frozenset({"mailto", "mailtos"})
MAIL_APIS = frozenset({"brevo", "mailgun", "postmark", "resend", "sendgrid", "smtp2go"})
CHATS = frozenset(
    {"dingtalk", "discord", "feishu", "gchat", "lark", "line", "matrix", "matrixs", "mmost"}
    | {"mmosts", "rocket", "rockets", "signal", "signals", "slack", "telegram", "tgram", "webex"}
    | {"wecombot", "workflow", "workflows", "wxteams", "zulip"}
)
PUSH = frozenset(
    {"bark", "barks", "gotify", "gotifys", "ntfy", "ntfys", "opsgenie", "pagerduty", "pbul"}
    | {"pover", "twilio"}
)
GATEWAYS = frozenset({"apprise", "apprises", "form", "forms", "hassio", "hassios", "json", "jsons"})
SERVICES = SMTP | MAIL_APIS | CHATS | PUSH | GATEWAYS

_OPTIONS = frozenset(
    {"apikey", "auth", "key", "pass", "password", "secret", "sid", "sig", "token", "user"}
    | {"bcc", "cc", "channel", "channels", "from", "name", "reply", "thread", "to", "topic"}
    | {"api-version", "id", "method", "mode", "pa", "port", "powerautomate", "region", "route"}
    | {"routeid", "smtp", "team", "ver", "version", "webhook", "workspace"}
    | {"avatar", "botname", "click", "footer", "format", "group", "image", "level", "preview"}
    | {"priority", "severity", "silent", "sound", "tags", "xtags"}
    | {"batch", "verify"}
)
_HEADER_AND_FIELD_MARKS = ("+", "-", ":")
# These expect their own payload, and would refuse every signed webhook.
_OWN_FORMATS = {
    "https://hooks.slack.com/services/": "slack://",
    "https://discord.com/api/webhooks/": "discord://",
}


def scheme_of(url: str) -> str:
    return url.partition("://")[0].lower()


def is_webhook(url: str) -> bool:
    return scheme_of(url) in ("http", "https")


def check_channel_url(url: str) -> None:
    """Raise Invalid, without quoting the URL, unless alerts can be sent to it."""
    if len(url) > MAX_URL_BYTES or not url.isprintable() or url != url.strip():
        raise _invalid(f"write the URL on one line, unpadded, in up to {MAX_URL_BYTES} characters")
    if not is_webhook(url):
        _service(url)
    elif absolute(url) is None:
        raise _invalid("not a web address; write it like https://example.com/hooks/prices")
    for prefix, scheme in _OWN_FORMATS.items():
        if url.startswith(prefix):
            raise _invalid(f"write {scheme} in place of {prefix}")


def describe_channel_url(url: str) -> str:
    if is_webhook(url):
        target = absolute(url)
        return f"Webhook to {host_of(target)}" if target else "Webhook"
    try:
        service = _service(url)
    except Invalid:
        return "Unsupported channel"
    if scheme_of(url) in SMTP:
        return f"E-mail to {', '.join(address for _, address in service.targets)}"
    return str(service.service_name)


def _service(url: str) -> Any:
    scheme = scheme_of(url)
    if scheme not in SERVICES:
        raise _invalid(
            "not a supported kind of channel; the URL must start with https:// for a webhook, or "
            f"with one of {', '.join(sorted(SERVICES))} and ://"
        )
    import apprise

    logging.getLogger("apprise").disabled = True  # it logs the tokens that it finds wrong
    parts = apprise.plugins.url_to_dict(url)  # type: ignore[no-untyped-call]
    for option in parts["qsd"] if parts else ():
        if option not in _OPTIONS and not option.startswith(_HEADER_AND_FIELD_MARKS):
            # With a bare & in a password, the "option" is the rest of that password.
            known = option in apprise.plugins.N_MGR[scheme].template_args
            raise _invalid(
                f"the option {option!r} is not allowed"
                if known
                else "the URL has an unknown option; in a value, write & as %26"
            )
    service: Any = apprise.Apprise.instantiate(url) if parts else None
    if service is None or (scheme in SMTP and not service.targets):
        raise _invalid(
            f"this {scheme}:// URL lacks a part or has a wrong one; Apprise's manual gives its form"
        )
    return service


def _invalid(message: str) -> Invalid:
    return Invalid(message, field="url")
