"""Choosing columns, and what becomes of text and of missing values."""

import json

import numpy as np
import pytest

import theory_checks as tc
from theory_checks import InputError
from theory_checks.cli import main
from theory_checks.io import raw_table

PLAYERS = """"","hits","league","day","y","train"
"-Ann Lee",60,"west",2021-03-01,NA,T
"-Bo Ray",80,"North",2021-03-01,470,F
"-Cy Fox",130,"east",2021-03-02,480,T
"-Di Orr",?,"east",2021-03-02,90,T
"-Ed Poe",140,"South",2021-03-04,500,T
"""
NUMBERS = "a,b,c,y\n1,2,3,4\n5,6,7,9\n"


def with_column(cells):
    return "a,b,y\n" + "".join(f'{i},"{cell}",{i * i}\n' for i, cell in enumerate(cells))


def test_a_table_becomes_the_model_matrix_of_r(read):
    table = read(PLAYERS)
    assert table.columns == ["hits", "leagueNorth", "leagueSouth", "train"]
    assert table.X.tolist() == [[80, 1, 0, 0], [130, 0, 0, 1], [140, 0, 1, 1]]
    assert table.y.tolist() == [470, 480, 500]
    reading = table.reading
    assert (reading.target_position, reading.incomplete_rows) == (4, [2, 5])
    assert reading.left_out == {"day": "dates"}
    assert reading.indicators == {"league": ["leagueNorth", "leagueSouth"]}


def test_only_the_columns_in_use_make_a_row_incomplete_or_a_file_faulty(read):
    assert read(PLAYERS, drop="hits").y.tolist() == [470, 480, 90, 500]
    assert read(PLAYERS.replace("130", "many"), select="train").y.tolist() == [470, 480, 90, 500]


@pytest.mark.parametrize(
    ("target", "options", "columns"),
    [
        (4, {"drop": "b"}, "ac"),
        ("y", {"drop": ["1, B"]}, "c"),
        ("y", {"select": [3, "a", "y"]}, "ca"),
        ("1", {"select": "b,c,y", "drop": 3}, "by"),
    ],
)
def test_columns_are_chosen_by_name_or_position(read, target, options, columns):
    table = read(NUMBERS, target, **options)
    assert table.columns == list(columns)
    assert table.X[0].tolist() == ["abcy".index(name) + 1 for name in columns]


def test_a_name_comes_before_a_position_and_before_its_commas(read):
    table = read('3,"b,c",d,e\n1,2,3,4\n5,6,7,9\n', 3, drop="b,c")
    assert (table.y.tolist(), table.columns) == ([1, 5], ["d", "e"])
    assert "name of column 1, and not as the position of 'd'" in table.reading.notes[0]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (None, {}, "say which column is the response with --target"),
        (6, {}, "from 1 to 5, not counting the row labels"),
        (0, {}, "there is no column 0"),
        ("y", {"drop": "trian"}, "did you mean 'train'"),
        ("y", {"drop": 4}, "'y' is the target"),
        ("y", {"select": "hits", "drop": 1}, "no column left"),
        ("y", {"select": "day"}, "'day' holds dates or times, so it cannot be selected"),
        ("y", {"drop": "hits,league,train"}, "no column is left for X"),
        ("league", {}, "must hold numbers or two categories"),
    ],
)
def test_a_bad_choice_is_named(read, target, options, message):
    with pytest.raises(InputError, match=message):
        read(PLAYERS, target, **options)


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "nan", "n/a", "#N/A", "?", ".", "NULL"])
def test_a_row_with_a_missing_value_is_dropped(read, mark):
    table = read(with_column([1.5, mark, 2.5]))
    assert (table.y.tolist(), table.reading.incomplete_rows) == ([0, 4], [3])


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["Alpha One", "Beta 2", "Gamma"], "labels"),
        ([*(f"car {i}" for i in range(30)), 240], "labels"),
        (["1/2/2020", "1/2/2020", "3/2/2020"], "dates"),
        (["5 Jan 2020", "6 Jan 2020", "6 Jan 2020"], "dates"),
        (["NA", "", "NA"], "empty"),
        (["A", "A", "A"], "one-level"),
    ],
)
def test_a_column_of_no_use_is_left_out_and_costs_no_rows(read, cells, why):
    table = read(with_column(cells))
    assert (table.X.shape, table.reading.left_out) == ((len(cells), 1), {"b": why})


@pytest.mark.parametrize(
    ("cells", "columns"),
    [
        (["1st", "2nd", "3rd", "1st"], ["b2nd", "b3rd"]),
        (["10 mg", "20 mg"] * 2, ["b20 mg"]),
        (["None", "B+", "B-", "None"], ["bB-", "bNone"]),
        (["é", "e\N{COMBINING ACUTE ACCENT}", "a"], ["bé"]),
    ],
)
def test_categories_that_look_like_something_else(read, cells, columns):
    assert read(with_column(cells)).columns[1:] == columns


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*range(300), "12O"], "line 302, column 'b': '12O' is not a finite number"),
        ([0, 1, 0, 1, "-"], "line 6, column 'b': '-' is not"),
        (["low", "high", "low", 2.5], "line 2, column 'b': 'low' is not"),
        (["$1,200", "$950", "$80"], r"line 2, column 'b': '\$1,200' is not"),
        (["5%", "7%", "5%", "7%"], "'5%' is not"),
        (["1.5 kg", "2 kg", "3 kg"], "'1.5 kg' is not"),
        (["red", "blue", "Red", "red"], "line 4, column 'b': 'Red' and 'red' are nearly the same"),
        ([f"c{i % 101}" for i in range(300)], "past the limit of 100 categories"),
        ([f"c{i % 30}" for i in range(31)], "could be labels or categories"),
    ],
)
def test_doubtful_text_is_refused(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(with_column(cells))


def test_a_table_with_no_complete_row_names_its_gaps(read):
    with pytest.raises(InputError, match="no row of the 2 is complete: 'a' lacks 1, 'b' lacks 1"):
        read("a,b,y\n1,NA,2\nNA,3,4\n")


def test_indicators_count_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr(raw_table, "MAX_ENTRIES", 20)
    with pytest.raises(InputError, match="8 × 4 is past the limit"):
        read(with_column("pqrspqrs"))


def test_a_target_of_two_categories_is_0_and_1(read):
    assert read(with_column(["yes", "no", "yes"]), "b").y.tolist() == [1, 0, 1]


def test_inspect_says_what_it_did(tmp_path, capsys):
    data, figures = tmp_path / "players.csv", tmp_path / "figures.json"
    data.write_text(PLAYERS.replace("North", "[red]\x1bN"))
    words = ["--target", "4", "--drop", "train", "--support", "league", "--json", str(figures)]
    assert main(["inspect", str(data), *words]) == 0
    text, found = capsys.readouterr().out, json.loads(figures.read_text())
    assert "y is 'y', column 4\n  X is 'hits', 'leagueeast', 'leagueSouth'\n" in text
    assert "2 of 5 rows dropped" in text
    assert r"against '[red]\x1bN'" in text
    assert found["reading"]["incomplete_rows"] == [2, 5]
    assert found["support"]["columns"] == ["leagueeast", "leagueSouth"]


def test_check_says_what_it_did(tmp_path, monkeypatch, capsys, pytestconfig):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "players.csv").write_text(PLAYERS)
    solver = pytestconfig.rootpath / "examples/solvers/coordinate_descent.py"
    words = ["--data", "players.csv", "--target", "4", "--drop", "league,1", "--json", "r.json"]
    assert main(["check", str(solver), *words, "--effort", "quick", "--jobs", "1"]) == 0
    for text in (capsys.readouterr().out, (tmp_path / "r.json").read_text()):
        assert "dropped as asked: 'league', 'hits'" in text
        assert "1 of 5 rows dropped" in text


def test_a_frame_is_treated_as_a_file_is():
    class Frame:
        columns = ("name", "size", "colour", "junk")

        def __array__(self, dtype=None, copy=None):
            rows = [["p", 1, "red", 0], ["q", np.nan, "red", 0], ["r", 3, "blue", "x"]]
            return np.array([*rows, ["s", 4, None, 0], ["t", 5, "red", 0], ["u", 6, "red", 0]], "O")

    path = tc.lasso_path(Frame(), [1, 2, 3, 4, 7, np.nan], drop="junk")
    plain = tc.lasso_path([[1, 1], [3, 0], [5, 1]], [1, 3, 7])
    assert (path.names, path.reading.incomplete_rows) == (["size", "colourred"], [2, 4, 6])
    assert np.array_equal(path.coefs, plain.coefs)
    assert "3 of 6 rows dropped" in str(path)
    assert tc.inspect(np.eye(3), [1, 2, 3], select=[3, 1]).columns == ["X2", "X0"]


def test_rows_that_sum_the_table_up_are_no_data(read):
    assert len(read("name,a,y\np,1,2\nq,3,5\nr,2,8\nMean,2,5\nSD,1,3\n").y) == 3


@pytest.mark.parametrize("wrapping", ["{} ± 0.1", "[{}]", "np.float64({})"])
def test_wrapped_numbers_are_not_taken_for_labels(read, wrapping):
    rows = "".join(f"{wrapping.format(i + 0.5)},{i},{i * i}\n" for i in range(6))
    with pytest.raises(InputError, match="not a finite number"):
        read("v,a,y\n" + rows)


def test_a_typo_does_not_make_the_first_row_a_header(read):
    with pytest.raises(InputError, match="could be the header"):
        read("1.O,1.0,2.0\n0.1,-0.54,0.36\n1.3,0.95,-0.7\n0.2,0.5,0.3\n", "3")
