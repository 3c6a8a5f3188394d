"""Detects pages that are served in place of the real one: challenges, notices and empty shells."""

import re

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.visible.elements import UNSEEN_TAGS, short_text

_SHORT_PAGE = 1200  # characters of visible text
_FEW_LINKS = 10
_EMPTY_PAGE = 200

_BLOCK_PHRASES = {
    "a captcha": r"captcha|robot check|are you (?:a )?(?:human|robot|person)|not a robot|"
    r"(?:verify|verifying|confirm|prove)(?: that)? you(?: are|['’]re) (?:a |not a )?"
    r"(?:human|person|bot)|human verification|press (?:&|and) hold|"
    r"(?:type|enter) the (?:characters|letters)|kein roboter|pas un robot|не робот|"
    r"로봇이 아|보안 ?문자|人机验证|安全验证",
    "a bot check": r"^(?:just a|one) moment\b(?:\W*$|, please)|"
    r"checking (?:your browser|if the site)|"
    r"attention required|pardon our interruption|unusual (?:traffic|activity)|"
    r"^(?:security|browser|bot) (?:check|checkpoint|verification)\W*$|ddos.(?:guard|protection)|"
    r"automated (?:access|requests|queries)|enable javascript and cookies|"
    r"you are now in line|waiting room powered",
    "an access-denied page": r"access (?:to this page )?(?:is |has been )?(?:denied|blocked)|"
    r"^(?:403\W*)?forbidden\W*$|403 forbidden|(?:you have|you['’]ve|ip has) been blocked|"
    r"request (?:was |has been )?(?:blocked|rejected|unsuccessful)|too many requests|"
    r"rate limit(?:ed| exceeded)|zugriff verweigert|accès refusé|acceso denegado|доступ запрещ",
    "a maintenance page": r"(?:under|(?:down|closed|offline) for|scheduled|undergoing) maintenance|"
    r"maintenance mode|"
    r"^(?:site )?maintenance\W*$|be (?:right )?back (?:soon|shortly)|be right back|"
    r"(?:service|site|store|shop) (?:is )?(?:temporarily |currently )?unavailable|bad gateway|"
    r"internal server error|database connection|wartungs(?:arbeiten|modus)|en maintenance|"
    r"en mantenimiento|점검 ?중|メンテナンス中",
}
_PATTERNS = {reason: re.compile(words) for reason, words in _BLOCK_PHRASES.items()}
_VENDOR_BLOCKS = (
    "#challenge-form,#cf-challenge-running,#challenge-error-text,#px-captcha,#sec-if-cpt-container,"
    'iframe[src*="captcha-delivery.com"],iframe[src*="_Incapsula_Resource"],'
    'form[action*="validateCaptcha"]'
)
_BLOCK_SCRIPTS = ("_cf_chl_opt", "captcha-delivery.com", "_Incapsula_Resource", "awsWafCookie")
_WIDGETS = ".g-recaptcha,.h-captcha,.cf-turnstile,input[name*=captcha i]"
_ORDINARY_FIELDS = "textarea:not([name*=captcha i]),input[type=email],input[type=password]"
_LOCKED = re.compile(r"password.protected|(?:store|shop|site) (?:using )?password|opening soon")
_MOUNTS = "#root,#app,#__next,#__nuxt,#___gatsby,app-root,[ng-app],[ng-view],[data-reactroot]"
_NOT_FOUND = re.compile(
    r"^(?:error\W*)?404(?:\W*$|\W+(?:error|page|not)\b)|\bnot found\b|"
    r"(?:could ?n.?t|could not|can.?t|cannot|can not) (?:be )?f(?:i|ou)nd|"
    r"(?:page|product|item) (?:does ?n.?t|does not|no longer) exists?|no longer available|"
    r"nicht gefunden|introuvable|"
    r"no encontrad|não encontrad|non trovat|niet gevonden|не найден|찾을 수 없|見つかりません"
)


def challenge(document: HtmlDocument) -> str | None:
    """Says what a page without products is, if it is a captcha, a block or a maintenance notice."""
    tree = document.tree
    text = _visible_text(document, _SHORT_PAGE).lower()
    short = len(text) < _SHORT_PAGE
    if short and tree.css_first(_VENDOR_BLOCKS):
        return "a bot check"
    if tree.css_first('form[action$="/password"] input[type=password]') and not tree.css_first(
        "form[action$='/password'] input[type=email]"
    ):
        return "a password page"
    # A page with menus and plenty of text may use these phrases innocently.
    bare = len(tree.tags("a")) <= _FEW_LINKS
    if not short or tree.css_first("article p"):
        return None
    statements = [short_text(node).lower() for node in tree.css("title,h1")[:5]]
    is_form = tree.css_first(_ORDINARY_FIELDS) is not None
    if bare and not is_form:
        statements.append(text.replace("protected by recaptcha", ""))
    for reason, pattern in _PATTERNS.items():
        if any(pattern.search(statement) for statement in statements):
            return reason
    if _LOCKED.search(text) and tree.css_first("input[type=password]"):
        return "a password page"
    if bare and not is_form and len(text) < _EMPTY_PAGE:
        if tree.css_first(_WIDGETS):
            return "a captcha"
        if any(marker in document.text for marker in _BLOCK_SCRIPTS):
            return "a bot check"
    return None


def needs_browser(document: HtmlDocument) -> bool:
    """Whether the page is a shell that its scripts would fill."""
    tree = document.tree
    if not tree.css_first('script:not([type*="json" i])'):
        return False
    length = len(_visible_text(document, _SHORT_PAGE))
    if length >= _SHORT_PAGE:
        return False
    if any(
        len(short_text(mount)) < 30 and not mount.css_first("a") for mount in tree.css(_MOUNTS)[:5]
    ):
        return True
    if length >= _EMPTY_PAGE or tree.css_first("a[href],h1"):
        return False
    return length < 30 or any(
        "javascript" in note.text().lower() for note in tree.tags("noscript")[:5]
    )


def says_not_found(heading: str) -> bool:
    return bool(_NOT_FOUND.search(heading.lower()))


def _visible_text(document: HtmlDocument, enough: int) -> str:
    parts: list[str] = []
    body = document.tree.body
    pending = [body.first_child if body else None]
    while pending and enough > 0:
        if (node := pending.pop()) is None:
            continue
        pending.append(node.next)
        if not node.is_text_node:
            if node.tag not in UNSEEN_TAGS:
                pending.append(node.first_child)
        elif words := " ".join((node.text_content or "").split()):
            parts.append(words[:enough])
            enough -= len(words)
    return " ".join(parts)
