"""Text and numbers from users, checked before they are stored or looked up."""

import re
from typing import Any

from crawlbeat.domain.common.errors import Invalid

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I | re.ASCII)


def is_uuid(text: str) -> bool:
    return bool(_UUID.fullmatch(text))


def is_storable(text: str) -> bool:
    return not UNSTORABLE.search(text)


def checked_text(value: object, field: str, longest: int, *, prose: bool = False) -> str:
    """Trimmed. It is one line and not empty, unless it is prose."""
    if not isinstance(value, str):
        raise Invalid("this must be text", field=field)
    text = value.strip()
    if len(text) > longest:
        raise Invalid(f"this may have at most {longest:,} characters", field=field)
    if found := CONTROL_CHARACTER.search(text):
        raise Invalid(f"delete the character U+{ord(found[0]):04X}", field=field)
    if not prose and len(text.splitlines()) != 1:
        raise Invalid("this must be one line of text, and not empty", field=field)
    return text


def checked_count(value: Any, field: str, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise Invalid(f"this must be a whole number from {least} to {most:,}", field=field)
    return value


def checked_choice(value: Any, field: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise Invalid(f"choose one of {', '.join(choices)}", field=field)
    return str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
