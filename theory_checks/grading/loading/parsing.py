"""Parsing what can be parsed: a magic, or a syntax error in one place, spoils nothing else."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from theory_checks.grading.loading.notes import Note
from theory_checks.grading.loading.script import Script

MAX_REPAIRS = 300

_MAGIC = [
    (r"^(\s*)%(?:time|prun)\s+(?=[^-\s])", r"\1"),
    (
        r"^(\s*)%run\s+(?:-\w\s+)*[\"']?(?:\./)?(\w+)(?:\.py|\.ipynb)?[\"']?\s*$",
        r"\1from \2 import *",
    ),
    (r"^(\s*)%pylab.*", r"\1import numpy as np; from numpy import *"),
    (r"^(\s*)(?:[%!?].*|\w+\s*=\s*[%!].*|[\w.]+\?+\s*|(?:pip|conda) install .*)$", r"\1pass"),
]
_PYTHON_2 = [
    (r"(^\s*|[:;]\s*)print\b\s*(?:>>)?(?=\s*[^\s(])", r"\1() and "),
    (r"^(\s*except\s+[\w.]+)\s*,\s*(\w+\s*:)", r"\1 as \2"),
    (r"<>", "!="),
]
_STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[\w@%!]")


def parse(script: Script, notes: list[Note]) -> Iterator[ast.stmt]:
    """The top-level statements, with a note for each one that had to be left out."""
    lines = script.text.split("\n")
    for first, after in pairwise([*(script.cells or [1]), len(lines) + 1]):
        yield from _parse_cell(script.name, lines[first - 1 : after - 1], first, notes)


def _parse_cell(file: str, lines: list[str], first: int, notes: list[Note]) -> list[ast.stmt]:
    for _ in range(MAX_REPAIRS):
        try:
            return ast.parse("\n" * (first - 1) + "\n".join(lines), file).body
        except (SyntaxError, ValueError) as error:
            line = min(max(getattr(error, "lineno", 0) or 0, first), first + len(lines) - 1)
            at, text = line - first, lines[line - first]
            if isinstance(error, TabError):
                lines[:] = [each.expandtabs() for each in lines]
            elif (repaired := _rewritten(text, _MAGIC)) != text:
                lines[at] = repaired
            elif (repaired := _rewritten(text, _PYTHON_2)) != text:
                lines[at] = repaired
                notes.append(Note("python-2", "it is written in Python 2", file, line))
            else:
                removed = _remove_statement(lines, at)
                names = re.findall(r"(?m)^(?:def |class |(?=\w+\s*=))\s*(\w+)", removed)
                reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
                notes.append(Note("syntax", reason, file, line, tuple(names)))
                if not removed.strip():
                    break
    return []


def _rewritten(line: str, rules: list[tuple[str, str]]) -> str:
    changed = (re.sub(pattern, replacement, line) for pattern, replacement in rules)
    return next((new for new in changed if new != line), line)


def _remove_statement(lines: list[str], at: int) -> str:
    starts = [i for i, line in enumerate(lines) if _STARTS_STATEMENT.match(line)]
    begin = max((i for i in starts if i <= at), default=0)
    end = min((i for i in starts if i > at), default=len(lines))
    # A block left without a body is reported at the statement after it.
    before = [i for i in range(begin) if lines[i].partition("#")[0].strip()]
    if before and begin == at and lines[before[-1]].partition("#")[0].rstrip().endswith(":"):
        return _remove_statement(lines, before[-1])
    while begin and lines[begin - 1].startswith("@"):
        begin -= 1
    removed = "\n".join(lines[begin:end])
    lines[begin:end] = [""] * (end - begin)
    return removed
