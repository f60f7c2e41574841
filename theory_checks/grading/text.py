"""Text from an instructor's or a student's file."""

from charset_normalizer import from_bytes

from theory_checks.instances.tables import ENCODINGS


def text_of(data: bytes) -> str:
    decoded = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    return str(decoded or "").lstrip("\N{BYTE ORDER MARK}")


def printable(text: str) -> str:
    """Without the control characters by which a name or a message could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
