"""Files with no header, libsvm files and mat files."""

import io

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from theory_checks import InputError
from theory_checks.instances.tables import read_table

X, Y = np.array([[1.5, 0], [0, 4], [0.25, 6]]), np.array([3, 5.5, -7])
ROWS = " 1.5   0   3\n 0     4   5.5\n 0.25  6  -7\n"
FRACTIONS = "1.5,2.5,0.5\n3.5,1.5,2.5\n2.5,0.5,1.5\n"


def is_the_table(table):
    return np.array_equal(table.X, X) and np.array_equal(table.y, Y)


def mat(arrays, **options):
    savemat(file := io.BytesIO(), arrays, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "Prices\n\n" + ROWS,
        "The prices of houses in one town\n" + ROWS,
        "1,5;0;3\n0;4;5,5\n0,25;6;-7",
        "NA,NA,NA\n1.5,0,3\n0,4,5.5\n0.25,6,-7\n",
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(read, content):
    table = read(content, 3)
    assert is_the_table(table)
    assert (table.columns, table.target) == (["V1", "V2"], "V3")


def test_text_in_the_first_row_does_not_make_it_a_header(read):
    assert read("M,1.5,3\nF,2.5,4\nM,0.5,7\n", 3).X.tolist() == [[1, 1.5], [0, 2.5], [1, 0.5]]
    assert read('"Car A",1,3\n"Car B",2,4\n"Bus",5,7\n', 3).y.tolist() == [3, 4, 7]
    assert read("1,2,3\n4,5,6\n7,8,10\n", 3).y.tolist() == [3, 6, 10]


@pytest.mark.parametrize(
    ("header", "target"), [("0,1,2", 2), ("2019,2020,2021", 2021), ("a,900,902", 3), ("a,7,c", 3)]
)
def test_a_header_with_numbers_is_no_data(read, header, target):
    assert read(f"{header}\n{FRACTIONS}", target).y.tolist() == [0.5, 2.5, 1.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2021,2020,2019\n" + FRACTIONS, "line 1 could be a header of numbers or a row of data"),
        ("0,1,2\n3,4,5\n6,7,9\n", "line 1 could be a header of numbers or a row of data"),
        ("0.5,oops,1.5\n" + FRACTIONS, "line 1 could be the header, or data in which 'oops'"),
        ("0.5,oops,x\n" + FRACTIONS, "line 1 could be the header"),
        ("a,b,y\nm,kg,s\n" + FRACTIONS, "line 2, column 'y': 's' is not"),
        (FRACTIONS + "1,2,3,4\n", "line 4 has 4 cells, but most lines have 3"),
    ],
)
def test_a_doubtful_line_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, 3)


def test_a_long_table_is_read_alike_with_a_gap_far_down(read):
    values = np.random.default_rng(0).normal(size=(150, 2))
    text = ",a,y\n" + "".join(f"{i},{a!r},{y!r}\n" for i, (a, y) in enumerate(values.tolist()))
    for content, dropped in ((text, []), (text + "\n150,nan,1\n", [153])):
        table = read(content)
        assert np.array_equal(np.c_[table.X, table.y], values)
        assert table.reading.incomplete_rows == dropped


@pytest.mark.parametrize("zero_based", [True, False])
def test_what_scikit_learn_writes_as_libsvm_is_read(read, zero_based):
    file = io.BytesIO()
    dump_svmlight_file(X, Y, file, zero_based=zero_based, comment="a, b", query_id=[1, 1, 2])
    table = read(file.getvalue(), None)
    assert is_the_table(table)
    assert table.columns == (["X0", "X1"] if zero_based else ["X1", "X2"])


def test_libsvm_with_comments_and_a_row_of_zeros(read):
    table = read("+1 3:2 1:.5 # first\r\n\r\n-1\r\n2\t2:1e1 \r\n", None, drop=1)
    assert (table.X.tolist(), table.y.tolist()) == ([[0, 2], [0, 0], [10, 0]], [1, -1, 2])


@pytest.mark.parametrize(
    ("line", "target", "message"),
    [
        ("1 2:x", None, "line 3: '2:x' is not a libsvm pair"),
        ("1,2 2:1", None, "line 3: a libsvm line begins with one number"),
        ("1 2:1 2:3", None, "line 3 has the index 2 twice"),
        ("1 2:1e999", None, "line 3, column 'X2': 'inf' is not"),
        ("1 99999999999:1", None, "3 × 99,999,999,999 is past the limit"),
        ("1 2:1", 2, "leave out --target"),
    ],
)
def test_a_fault_in_a_libsvm_file_is_named(read, line, target, message):
    with pytest.raises(InputError, match=message):
        read(f"1 1:2\n2 1:3\n{line}\n", target)


@pytest.mark.parametrize(
    ("arrays", "target"),
    [
        ({"X": X, "y": Y, "lam": 0.1, "about": "text"}, None),
        ({"X": sparse.csc_array(X), "Y": Y[:, None]}, None),
        ({"A": X, "b": Y, "x": [1, 2]}, None),
        ({"A": X, "b": Y, "noise": -Y, "Q": np.eye(2)}, "b"),
        ({"data": np.c_[X, Y]}, 3),
        ({"u": X[:, 0], "v": X[:, 1], "w": Y}, "w"),
    ],
)
def test_the_arrays_of_a_mat_file_are_found_by_name_or_shape(read, arrays, target):
    assert is_the_table(read(mat(arrays, do_compression=True), target))


def test_version_4_is_known_by_its_suffix(tmp_path):
    (tmp_path / "old.mat").write_bytes(mat({"X": X, "y": Y}, format="4"))
    assert is_the_table(read_table(tmp_path / "old.mat"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "v7.3 mat file.*'-v7'"),
        (b"# Created by Octave 9\n# name: X\n", "Octave's text format"),
        (mat({"X": X, "y": Y})[:200], "not a readable mat file"),
        (mat({"s": {"X": X}}), "no array of numbers outside structs"),
        (mat({"A": X, "B": X, "y": Y}), "any of 'A', 'B' could be the design"),
        (mat({"A": X, "b": Y, "c": Y}), "any of 'b', 'c' could be the response"),
        (mat({"X": X.T, "y": Y}), "transpose it"),
        (mat({"X": X * 1j, "y": Y}), "real numbers"),
        (mat({"X": sparse.csc_array((6000, 6000)), "y": np.ones(6000)}), "past the limit"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_in_a_mat_file_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, None)
