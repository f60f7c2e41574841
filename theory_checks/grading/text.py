"""Text from an instructor's or a student's file."""

from bs4.dammit import UnicodeDammit

from theory_checks.instances.tables import ENCODINGS


def text_of(data: bytes) -> str:
    return (data and UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup) or ""


def printable(text: str) -> str:
    """Without the control characters by which a name or a message could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
