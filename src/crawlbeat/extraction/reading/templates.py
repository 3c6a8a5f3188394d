"""Pages that hold their filled-in product in a template, for a script to put in place."""

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading.subject import Subject

_TEMPLATES = 'script[type="text/x-template"]'


def unfolded(subject: Subject) -> Subject:
    """The page with that template as its body, if the page itself does not name its product."""
    document = subject.document
    if not subject.claims_product or not document.tree.head:
        return subject
    if subject.heading is not None and subject.heading.tag == "h1":
        return subject
    texts = (script.text() for script in document.tree.css(_TEMPLATES))
    if (body := next((text for text in texts if "<h1" in text), None)) is None:
        return subject
    markup = "".join(
        script.html or "" for script in document.tree.css('body script[type*="ld+json"]')
    )
    html = f"<html>{document.tree.head.html}<body>{body}{markup}"
    filled = Subject(HtmlDocument(document.url, html, document.encoding))
    return filled if filled.name in subject.titles else subject
