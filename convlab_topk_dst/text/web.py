"""What text from the web holds: e-mail addresses, URLs and HTML entities."""

from __future__ import annotations

import html
import re

EMAIL = r"(?<![\w.+%'-])\w[\w.+%'-]*@[\w-]+(?:\.[\w-]+)+"
_PATH = r"""[^\s<>"]*[^\s<>"'.,;:!?)\]]"""
URL = (
    rf"(?<![\w.@-])(?:(?:(?:https?|ftp)://|www\.){_PATH}"
    rf"|(?:[a-z\d-]+\.)+(?:(?:com|org|net|edu|gov|io|(?:co|org|ac|gov|com)\.[a-z]{{2}})(?![\w@-]|\.\w)(?:/{_PATH})?"
    rf"|[a-z]{{2,}}/[\w-]+[/?=]{_PATH}))"
)
"""Patterns for lower-case text. With no scheme or "www", a URL needs a well-known ending or a long path."""
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z\d]{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
"""The semicolon is required, or the "&copy=1" of a URL would be one."""
_ADDRESS = re.compile(f"(?P<email>{EMAIL})|{URL}")


def decoded(text: str) -> str:
    """The text with each entity as its character."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def opaque(word: str) -> str:
    """What a tokenizer is given for a word. All addresses of a kind look alike, so that none is read for its parts."""
    address = _ADDRESS.fullmatch(word) if "." in word else None
    if not address:
        return word
    return "jsmith@example.com" if address["email"] else "www.example.com"
