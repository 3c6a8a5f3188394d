import subprocess
import sys

import pytest

from crawlbeat.adapters.notify import check_channel_url, describe_channel_url
from crawlbeat.adapters.notify.channels import SERVICES
from crawlbeat.adapters.notify.payloads import plain_body, plain_title
from crawlbeat.domain.common.errors import Invalid

SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/hunter2dnlazkcOXrIdevi7FQ"
MAIL = "mailtos://me:hunter2@example.com?to=ann@example.com"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:hunter2@erp.example/hooks/hunter2?key=hunter2", "Webhook to erp.example"),
        (MAIL, "E-mail to ann@example.com"),
        (f"{MAIL}&smtp=mail.example.com&+X-Team=prices", "E-mail to ann@example.com"),
        (SLACK, "Slack"),
        ("tgram://123456789:hunter2_hijklmnop/100", "Telegram"),
        ("ntfys://hunter2", "ntfy"),
    ],
)
def test_a_channel_is_accepted_and_shown_without_its_secret(url, shown):
    check_channel_url(url)
    assert describe_channel_url(url) == shown


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *[(f"{kind}://hunter2", "not a supported") for kind in ("syslog", "dbus", "file", "cups")],
        ("hunter2", "not a supported"),
        ("", "not a supported"),
        ("https://", "not a web address"),
        (f"{SLACK}\nsyslog://", "one line"),
        (f"{SLACK}?template=card.json", "'template' is not allowed"),
        (f"{SLACK}?%54emplate=card.json", "'template' is not allowed"),
        (f"{SLACK}?optional=yes", "'optional' is not allowed"),
        (f"{MAIL}&pgpprv=key.asc", "'pgpprv' is not allowed"),
        ("ntfys://topic?attach=notes.txt", "'attach' is not allowed"),
        (f"{MAIL}&pass=a&hunter2", "%26"),
        ("tgram://hunter2", "lacks a part"),
        ("slack://hunter2", "lacks a part"),
        ("https://hooks.slack.com/services/A/B/hunter2", "write slack://"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(url, cause, caplog):
    with pytest.raises(Invalid, match=cause) as refusal:
        check_channel_url(url)
    assert "hunter2" not in f"{refusal.value} {caplog.text} {describe_channel_url(url)}"


@pytest.mark.parametrize("scheme", sorted(SERVICES))
def test_apprise_has_each_listed_service_and_none_takes_a_template(scheme):
    from apprise.plugins import N_MGR

    assert scheme in N_MGR
    with pytest.raises(Invalid):
        check_channel_url(f"{scheme}://user:word@host.example/a/b/c?template=card.json")


@pytest.mark.parametrize("scheme", ["discord", "mmost", "slack", "zulip", "lark", "tgram"])
def test_a_chat_gets_no_mention_and_no_disguised_link(scheme):
    text = plain_body("@everyone <!here> <at id=all> [sale](https://a.example/@here)", scheme)
    assert not any(mark in text for mark in ("@everyone", "@here", "<!", "<at", "]("))


def test_markdown_is_escaped_where_apprise_does_not_but_links_stay_whole():
    text = "**Mug** https://shop.example/a_b?x=1#top"
    assert plain_body(text, "discord") == r"\*\*Mug\*\* https://shop.example/a_b?x=1#top"
    assert plain_body(text, "mailto") == text


def test_a_title_is_one_line():
    assert plain_title("Mug\r\nBcc: x\u2028y\x00", "mailto") == "Mug Bcc: x y"


def test_heavy_libraries_wait_until_they_are_needed():
    code = (
        "import sys, crawlbeat.adapters.notify, crawlbeat.adapters.http.fetcher;"
        "assert not {'apprise', 'playwright'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
