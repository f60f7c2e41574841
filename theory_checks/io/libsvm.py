"""The text format of libsvm and SVMlight: on each line a response, and then index:value pairs."""

import re

import numpy as np

from theory_checks.errors import InputError
from theory_checks.io.cells import check_cell_count
from theory_checks.io.raw_table import RawTable, refuse_many_entries, variable_key
from theory_checks.io.text import split_lines

_NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+"
_PAIR = rf"\d{{1,15}}+:(?:{_NUMBER}|(?i:nan))"
_LINE = re.compile(rf"({_NUMBER})(?:\s++qid:\S++)?+((?:\s++{_PAIR})*+)", re.ASCII)
_LOOSE_LINE = re.compile(rf"{_NUMBER}(?:,\d+)*+(?:\s++(?:qid|\d++):[^\s:]++)++", re.ASCII)
"""Looser than a right line, so that a faulty file is still told what is wrong with it."""


def is_libsvm(text: str) -> bool:
    """Whether most of the first lines are a number and then only pairs."""
    start = text[:100_000]
    if start != text:
        start = start.rstrip(":+-.0123456789eE")  # the pair that was cut in two
    lines = [line for _, line in _lines(start)[:100] if len(line.split(maxsplit=1)) > 1]
    return 2 * sum(bool(_LOOSE_LINE.fullmatch(line)) for line in lines) >= max(len(lines), 1)


def _lines(text: str) -> list[tuple[int, str]]:
    """Each line that has more than a comment, with its number."""
    contents = (line.partition("#")[0].strip() for line in split_lines(text))
    return [(number, line) for number, line in enumerate(contents, start=1) if line]


def read_libsvm(text: str) -> RawTable:
    check_cell_count(text.count(":") + max(text.count("\n"), text.count("\r")))
    lines = _lines(text)
    responses, pairs = [], []
    for number, line in lines:
        if not (found := _LINE.fullmatch(line)):
            raise InputError(f"line {number}: {_fault(line)}")
        responses.append(float(found[1]))
        pairs.append(found[2])
    rows = np.repeat(np.arange(len(lines)), [each.count(":") for each in pairs])
    if not len(rows):
        raise InputError("no line has an index:value pair")
    words = "".join(pairs).replace(":", " ").split()
    indices, values = np.array(words, dtype=float).reshape(-1, 2).T
    first, last = min(int(indices.min()), 1), int(indices.max())
    refuse_many_entries(len(lines), last - first + 1)
    columns = indices.astype(np.intp) - first
    table = np.zeros((len(lines), last - first + 2))
    places = np.sort(rows * table.shape[1] + columns)
    if len(twice := places[1:][np.diff(places) == 0]):
        i, j = divmod(int(twice[0]), table.shape[1])
        raise InputError(f"line {lines[i][0]} has the index {j + first} twice")
    table[rows, columns], table[:, -1] = values, responses
    return RawTable(
        names=[*(f"X{index}" for index in range(first, last + 1)), "y"],
        cells=table,
        lines=[number for number, _ in lines],
        response=table.shape[1] - 1,
        notes=[f"it is a libsvm file with indices from {first}, and y begins each line"],
    )


def refuse_other_target(target: str | None) -> None:
    if target is not None and variable_key(target) not in ("y", "1"):
        raise InputError("in a libsvm file the response begins each line; leave out --target")


def _fault(line: str) -> str:
    response, *pairs = line.split()
    if not re.fullmatch(_NUMBER, response, re.ASCII):
        return f"a libsvm line begins with one number, not with {response[:40]!r}"
    if pairs and pairs[0].startswith("qid:"):
        del pairs[0]
    wrong = next((pair for pair in pairs if not re.fullmatch(_PAIR, pair, re.ASCII)), line)
    return f"{wrong[:40]!r} is not a libsvm pair, such as 3:0.5"
