"""Reading users' files as text, and writing ours so that no interruption leaves half of one."""

import os
import unicodedata
from pathlib import Path

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
"""UTF-16 and UTF-32 need a byte order mark. Latin-1 fits any bytes, so every file has a text."""


def text_of(data: bytes) -> str:
    """A file's text, in the encoding that its byte order mark names or else the first that fits."""
    from charset_normalizer import from_bytes

    # Given no chunk to sample, the library does not judge how natural the text looks. That
    # judgement misreads short files and mathematical symbols.
    matches = from_bytes(
        data, cp_isolation=ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    )
    return str(matches.best())


def split_lines(text: str) -> list[str]:
    """The lines as an editor counts them. `str.splitlines` also breaks at rarer characters."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def write_whole(path: str | Path, content: str | bytes) -> None:
    """Write beside `path` and rename over it, creating its folder if need be."""
    path = Path(path)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(data)  # such as /dev/stdout, which a rename would replace
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def printable(text: str) -> str:
    """Text with its control characters escaped, so that it cannot steer a terminal or break XML."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def name_key(name: str) -> str:
    """A name's letters and digits in lower case, which are the same however it was typed."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def has_same_letters(name: str, other: str) -> bool:
    """Whether two names could be one with its parts in another order, as leeann and Ann Lee are."""
    return sorted(name_key(name)) == sorted(name_key(other))
