import numpy as np
import openpyxl
import pytest
from sklearn.datasets import load_diabetes

from theory_checks import InputError
from theory_checks.instances.tables import read_table
from theory_checks.io import cells

X, Y = [[1.5, -2], [1234.5, 4], [0.25, 6]], [3, 5, 7]
CLEAN = "a,b,y\n1.5,-2,3\n1234.5,4,5\n0.25,6,7\n"


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'a,b,y\n"1,5",-2,3\n"1.234,5",4,5\n"0,25",6,7',
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "unicode minus": CLEAN.replace("-", "−"),
    "byte order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": ("Größe in °C\n" + CLEAN).encode("cp1252"),
    "title and note": "Trial 3,,\nExported,2024\n,,\n" + CLEAN + "\nSource: the lab,,\n",
    "title that names the target": "Target,y\n" + CLEAN,
    "empty rows and columns": ",a,,b,y,\n,1.5,,-2,3,\n\n,,,,,\n,1234.5,,4,5,\n,0.25,,6,7,\n",
    "padded header": CLEAN.replace("a,b,y", " a , b , Y "),
    "repeated header": CLEAN.replace("0.25", "a,b,y\n0.25"),
    "pandas": ",a,b,y\n0,1.5,-2,3\n1,1234.5,4,5\n2,0.25,6,7\n",
    "write.csv": '"","a","b","y"\n"p",1.5,-2,3\n"q",1234.5,4,5\n"r",0.25,6,7\n',
    "write.table": '"a" "b" "y"\n"1" 1.5 -2 3\n"2" 1234.5 4 5\n"3" 0.25 6 7\n',
    "savetxt": "# " + CLEAN.replace(",", " "),
    "title of two lines": CLEAN.replace("a,b,y", '"Trial\nthree, at noon" ,2024\na,b,y'),
    "open quote in the last cell": CLEAN.replace("7", '"7') + "\n",
    "open quote in the notes": CLEAN + '"Source: the lab\nsecond floor\n',
    "tabs and spaces": "a b\ty\n1.5 -2\t3\n1234.5  4\t5\n0.25 6\t7\n",
    "comments": CLEAN.replace("0.25", "# 9,9,9\n0.25"),
    "totals": "name,a,b,y\np,1.5,-2,3\nq,1234.5,4,5\nr,0.25,6,7\nTotal,1236.25,8,15\n",
    "labels with numbers": "m\ta\tb\ty\nK 100\t1.5\t-2\t3\nK 200\t1234.5\t4\t5\nL 3\t0.25\t6\t7",
    "target first": "y,a,b\n3,1.5,-2\n5,1234.5,4\n7,0.25,6\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_way_of_saving_gives_the_same_table(read, form):
    table = read(FORMS[form])
    assert (table.X.tolist(), table.y.tolist(), table.columns) == (X, Y, ["a", "b"])


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"totals", "labels with numbers"}))
def test_the_header_is_found_without_the_name_of_the_target(read, form):
    table = read(FORMS[form], 1 if form == "target first" else 3)
    assert (table.X.tolist(), table.y.tolist(), table.columns) == (X, Y, ["a", "b"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("-2", "inf"), "line 2, column 'b': 'inf' is not a finite number"),
        (CLEAN.replace("-2", "1e999"), "line 2, column 'b': '1e999' is not a finite"),
        (CLEAN.replace("0.25", "low"), "line 4, column 'a': 'low' is not a finite number"),
        (CLEAN.replace(",4,", ",,").replace(",", " "), "line 3 has 2 cells, but most lines have 3"),
        (CLEAN.replace("4,5", "4,5,9"), "line 3, column 4: '9' has no name"),
        (CLEAN.replace("a,", ","), "line 2, column 1: '1.5' has no name"),
        (CLEAN.replace("a,", ""), "line 2, column 3: '3' has no name"),
        ("a;y\n1,234;2\n5;6", "line 2, column 'a': '1,234' could be 1234 or 1.234"),
        ("a;y\n1,5;2\n2.5;6", "line 3, column 'a': '2.5' does not use the decimal mark"),
        (CLEAN.replace("y", "yy"), "unknown column 'y'; did you mean 'yy'"),
        (CLEAN.replace("a", "y"), "2 columns are named 'y'"),
        (CLEAN.removeprefix("a,b,y"), "no row above names the columns"),
        (CLEAN.replace("1234.5", '"1234.5'), "line 3 opens a quote"),
        (CLEAN.replace("1234.5", '"1234.5').replace("0.25", '"0.25"'), "line 3 opens a quote"),
        ("a,b,y\n", "no rows of data"),
        ("y\n1\n2\n", "no column other than 'y'"),
        ("", "is empty"),
        (bytes(range(256)), "not text"),
        (b"PK\x03\x04 cut short", "not a readable xlsx or npz"),
    ],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_later_number_settles_an_ambiguous_one(read):
    assert read("a;y\n1.234;2\n0,5;6").X.ravel().tolist() == [1234, 0.5]
    assert read("a;y\n1.234;2\n0.5;6").X.ravel().tolist() == [1.234, 0.5]


def test_pandas_default_names_and_dummies(read):
    assert read(",0,1\n0,True,2.5\n1,False,3", "1").X.tolist() == [[1], [0]]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_a_size_past_the_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(cells, limit, 10)
    with pytest.raises(InputError, match="past the limit of 10"):
        read(CLEAN)


def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_BYTES", 10_000)
    np.savez_compressed(tmp_path / "a.npz", X=np.zeros((100, 100)), y=np.zeros(100))
    with pytest.raises(InputError, match="once unpacked"):
        read_table(tmp_path / "a.npz", "y")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_table(tmp_path / "absent", "y")


def test_the_diabetes_data_survives_each_format(tmp_path):
    """Efron, Hastie, Johnstone and Tibshirani (2004), as scikit-learn ships it."""
    data = load_diabetes(scaled=False)
    names, values = [*data.feature_names, "y"], np.c_[data.data, data.target]
    np.savetxt(tmp_path / "a.csv", values, delimiter=",", header=",".join(names))
    np.savez(tmp_path / "a.npz", **dict(zip(names, values.T, strict=True)))
    workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=[["Title"], names, *values.tolist()])
    for path in tmp_path.iterdir():
        table = read_table(path, "Y")
        assert np.array_equal(np.c_[table.X, table.y], values)
        assert table.columns == data.feature_names


def test_two_sheets_with_the_target_are_ambiguous(tmp_path):
    rows = [["a", "y"], [1, 2]]
    with pytest.raises(InputError, match="'old' and 'new'"):
        read_table(workbook(tmp_path / "a.xlsx", old=rows, new=rows), "y")


def test_npz_with_a_design_ignores_other_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=np.c_[Y], w_star=[1, 0])
    table = read_table(tmp_path / "a.npz", "y")
    assert (table.X.tolist(), table.y.tolist(), table.columns) == (X, Y, ["X0", "X1"])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": np.array(X, dtype=object), "y": Y}, "Python objects"),
        ({"X": X, "y": Y[:2]}, "has 2 rows"),
        ({"X": X, "y": X}, "must be one column"),
        ({"X": X, "y": [1, np.inf, 2]}, "row 2, column 'y': 'inf' is not a finite number"),
    ],
)
def test_a_fault_in_an_npz_is_named(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.npz", "y")
