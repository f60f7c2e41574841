"""Text from an instructor's or a student's file."""


def printable(text: str) -> str:
    """Without the control characters by which a name or a message could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
