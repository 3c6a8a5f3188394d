"""When two names are of one product."""

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
_LONGEST = 200  # characters that are compared


def plain_name(name: str | None) -> str:
    return " ".join(name.casefold().split()) if name else ""


def are_alike(one: str, other: str) -> bool:
    """Whether one plain name could be the other, reworded. A missing name contradicts none."""
    if not one or not other or one == other:
        return True
    one, other = one[:_LONGEST], other[:_LONGEST]
    numbers, other_numbers = set(_NUMBER.findall(one)), set(_NUMBER.findall(other))
    if numbers - other_numbers and other_numbers - numbers:
        return False  # 256 GB is not 512 GB
    words, other_words = set(_WORD.findall(one)), set(_WORD.findall(other))
    shared = len(words & other_words)
    if shared and shared == min(len(words), len(other_words)):
        return True
    return shared * 2 > len(words | other_words) or SequenceMatcher(None, one, other).ratio() > 0.85
