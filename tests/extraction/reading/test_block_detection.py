import pytest

from crawlbeat.extraction.reading import challenge, needs_browser

MENU = "".join(f'<a href="/c/{n}">Aisle {n}</a>' for n in range(15))
WIDGET = '<div class="g-recaptcha"></div>'


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Just a moment...", "", "a bot check"),
        ("Shop", '<div id="px-captcha"></div>', "a bot check"),
        ("Shop", f"<form>{WIDGET}</form>", "a captcha"),
        ("Shop", f"{MENU}<h1>Verify you are human</h1>", "a captcha"),
        ("Access Denied", "<p>Reference 18.2</p>", "an access-denied page"),
        ("Shop", '<form action="/password"><input type="password"></form>', "a password page"),
        ("Shop", "<p>We are down for maintenance.</p>", "a maintenance page"),
        ("Contact", f"<form><textarea></textarea>{WIDGET}Protected by reCAPTCHA</form>", None),
        ("Sign in", f'<form><input name="u"><input type="password">{WIDGET}</form>', None),
        ("Stools", f"{MENU}<p>No stools today. Solve the captcha to subscribe.</p>{WIDGET}", None),
        ("Why we use a captcha", f"<p>{'Words. ' * 300}</p>", None),
        ("Tools for maintenance", MENU, None),
        ("Page not found", "<h1>Page not found</h1>", None),
    ],
)
def test_challenge(page, title, body, reason):
    assert challenge(page(body, head=f"<title>{title}</title>")) == reason


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<div id="root"></div><script src="/app.js"></script>', True),
        (f'{MENU}<div id="app">Loading…</div><script src="/app.js"></script>', True),
        ('<noscript>Enable JavaScript</noscript><script src="/app.js"></script>', True),
        (f'<div id="root">{MENU}</div><script src="/app.js"></script>', False),
        ('<h1>Page not found</h1><script src="/stats.js"></script>', False),
        ("<p>Hello</p>", False),
    ],
)
def test_needs_browser(page, body, expected):
    assert needs_browser(page(body)) is expected
