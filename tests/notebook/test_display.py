"""The functions for notebooks give what the commands print, as text and as inert HTML."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import theory_checks as tc
from theory_checks.cli import main
from theory_checks.instances.tables import read_table

DATA = Path(__file__).parents[2] / "examples" / "data.csv"
MARKUP = "</main><script>$\\nothing$"


class Frame:
    """As much of a data frame as pandas and polars have in common."""

    def __init__(self, columns):
        self.columns, self.values = list(columns), np.array([*columns.values()], object).T

    def __array__(self, dtype=None, copy=None):
        return self.values


class Cell(HTMLParser):
    """The text of a result's HTML, which must run nothing and fetch nothing."""

    def __init__(self, result):
        super().__init__()
        self.text = ""
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "link", "iframe", "html", "body", "meta")
        links = [value for name, value in attributes if name in ("src", "href")]
        assert all(link.startswith(("data:image/png", "#")) for link in links)

    def handle_data(self, data):
        if self.lasttag != "style":
            self.text += data + " "


def missing_words(result):
    return set(re.findall(r"\w+", str(result))) - set(re.findall(r"\w+", Cell(result).text))


@pytest.fixture
def frame():
    table = read_table(DATA, "output")
    return Frame(dict(zip(table.columns, table.X.T, strict=True)) | {"output": table.y})


def test_inspect_is_the_command_for_a_file_a_frame_and_arrays(frame, capsys, scratch):
    words = ["--target", "output", "--intercept", "--support", "temperature,flow", "--json", "a"]
    assert main(["inspect", str(DATA), *words]) == 0
    printed = capsys.readouterr().out.rstrip()
    options = {"intercept": True, "support": ["temperature", "flow"]}
    found = tc.inspect(DATA, target="output", json="b", **options)
    assert str(found) == printed == str(tc.inspect(frame, "output", **options))
    assert json.loads(Path("a").read_text()) == json.loads(Path("b").read_text())
    assert not missing_words(found)
    X, y, names, _ = read_table(DATA, "output")
    indices = [names.index(name) for name in options["support"]]
    for support in (indices, np.isin(range(len(names)), indices), "temperature,flow"):
        again = tc.inspect(X, y, names=names, intercept=True, support=support)
        assert again.support == found.support


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "outptu"}, "did you mean 'output'"),
        ({"support": ["output"]}, "is the target"),
        ({"support": [99]}, "index 99"),
        ({"support": ["flow", 1]}, "support must be"),
        ({"lam": "small"}, "lam must be a number"),
    ],
)
def test_inspect_refuses_bad_input(frame, options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.inspect(frame, **{"target": "output"} | options)


@pytest.mark.parametrize(("cell", "message"), [("red", "'red' is not"), (np.inf, "'inf' is not")])
def test_a_bad_column_of_a_frame_is_named(cell, message):
    with pytest.raises(tc.InputError, match=f"'colour'.*{message}"):
        tc.lasso_path(Frame({"size": [1, 2], "colour": [1, cell]}), [1, 2])


@pytest.mark.parametrize("id", ["exact-path", "thm2-unique", "thm1-l2"])
def test_explain_is_the_command(id, capsys):
    assert main(["explain", id]) == 0
    assert str(tc.explain(id)) == str(tc.explain(tc.claims[id])) == capsys.readouterr().out.rstrip()
    assert not missing_words(tc.explain(id))


def test_explain_neither_accuses_a_conjecture_of_rounding_nor_hides_its_faults():
    def explained(left):
        return tc.explain(tc.conjecture("design")(lambda s: tc.AtMost(left(), 0)))

    assert explained(lambda: 1e-15).outcome.verdict is tc.Verdict.INCONCLUSIVE
    assert explained(lambda: 1).outcome.verdict is tc.Verdict.VIOLATED
    with pytest.raises(tc.InputError, match="raised NameError"):
        explained(lambda: undefined)  # noqa: F821
    with pytest.raises(tc.InputError, match="explain takes"):
        tc.explain(3)


def test_users_text_stays_text(scratch):
    def false(s):
        yield tc.AtMost(1, 0)

    false.__doc__ = MARKUP
    conjecture, frame = tc.conjecture("design")(false), Frame({MARKUP: [1, 2, 4], "y": [1, 2, 3]})
    results = [tc.lasso_path(frame, "y"), tc.inspect(frame, "y"), tc.explain(conjecture)]
    for result in [*results, tc.verify(conjecture, effort="quick")]:
        assert MARKUP in Cell(result).text


def test_the_report_of_a_check_shows_its_faults(scratch):
    def zero(X, y, lam):
        return np.zeros(X.shape[1])

    report = tc.check(zero, effort="quick", max_size="4x4", isolate=False)
    assert report.conclusion in Cell(report).text
    assert report.faults[0].headline in Cell(report).text


@pytest.mark.parametrize("log", [False, True])
def test_a_path_is_drawn_on_given_axes(frame, log):
    path, axes = tc.lasso_path(frame, "output", intercept=True), Figure().subplots()
    assert path.plot(axes, log=log) is axes.figure
    assert axes.get_xscale() == ("log" if log else "linear")
    labels = [text.get_text() for text in axes.get_legend().get_texts()]
    assert labels == [path.names[j] for j in path.order]
    assert not missing_words(path)


def test_figures_need_no_pyplot_and_write_nothing(scratch):
    script = """
import sys, theory_checks as tc
for shown in tc.lasso_path([[1]], [1]).plot(), tc.experiment("geometry").figure:
    assert shown._repr_png_().startswith(b"\\x89PNG")
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not list(scratch.iterdir())
