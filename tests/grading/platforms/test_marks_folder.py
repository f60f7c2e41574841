"""What an instructor keeps in the marks folder and types into the gradebook."""

import json

import pytest

CLASS = {"ann.py": 10, "bo.py": 20}
SHEET = (
    "Student,ID,SIS Login ID,Section,Lasso (5)\nPoints Possible,,,,100.00\n"
    '"Lee, Ann",101,ann,A,\n"Kim, Bo",102,bo,A,\n"Poe, Cy",103,cp3,A,\n'
)


@pytest.mark.parametrize(
    "name",
    [
        *("gradebook.csv", "upload.csv", "changes.csv", "class.html", "run.json"),
        *("feedback.zip", "feedback/ann.html", "marks/ann.json"),
    ],
)
def test_a_file_of_the_instructors_is_never_overwritten(course, name):
    (course.out / name).parent.mkdir(parents=True)
    (course.out / name).write_text("student,score\nann,99\n")
    course.refuses("another --out", CLASS, SHEET)


def test_other_files_in_the_folder_are_left_alone(course):
    course.out.mkdir()
    for name in ("notes.txt", "upload.csv"):
        (course.out / name).write_text("mine")
    before = course.files()
    course.grade(CLASS)
    course.refuses("upload.csv, which grade did not write", CLASS, SHEET)
    assert before.items() <= course.files().items()


def test_another_assignment_is_refused_and_other_edits_keep_the_overrides(course):
    course.grade(CLASS, keys={"title": "Homework 1"})
    course.edit({"ann": {"override": "15"}})
    course.refuses(
        "marks of 'Homework 1', not of 'Homework 2'", CLASS, keys={"title": "Homework 2"}
    )
    keys = {"title": "homework  1", "loss": "1", "points": 50, "seed": 3}
    assert course.grade(CLASS, keys=keys) == {"ann": 15, "bo": 20}
    assert "the points went from 100 to 50" in course.warnings


@pytest.mark.parametrize("has_record", [True, False])
def test_an_interrupted_run_resumes(course, has_record):
    keys = {} if has_record else {"seed": 5}
    with pytest.raises(KeyboardInterrupt):
        course.grade(CLASS | {"bo.py": "0 interrupt"}, keys=keys)
    if has_record:
        course.refuses("marks of 'Lasso'", CLASS, keys={"title": "Ridge"})
    else:
        (course.out / "run.json").unlink()
    assert course.grade(CLASS, keys=keys) == {"ann": 10, "bo": 20}
    assert (course.reused, len(set(course.seeds))) == (1, 1)


def test_a_private_seed_is_drawn_once_for_each_folder(course):
    course.grade(CLASS)
    course.grade(CLASS, keys={"seed": 0})
    course.grade(CLASS)
    kept = json.loads((course.out / "run.json").read_text())["seed"]
    assert course.seeds == [kept, kept, 0, 0, kept, kept]
    assert [p.name for p, data in course.files().items() if b"%d" % kept in data] == ["run.json"]
    course.out = course.folder / "other"
    course.grade(CLASS)
    assert course.seeds[-1] not in (0, kept)


def test_a_provisional_mark_is_not_made_again(course):
    for _ in range(2):
        course.grade({"ann.py": "5 review"})
    assert course.reused == 1


def test_added_columns_stay_with_their_students(course):
    course.grade(CLASS)
    course.edit({"ann": {"TA": "-Jo", "": "ask", "Score": "x"}, "bo": {"seen": ""}}, order=reversed)
    for _ in range(2):
        course.grade({"al.py": 5} | CLASS)
        added = [[row[h] for h in ("TA", "notes", "Score", "seen")] for row in course.table()]
        assert added == [["", "", "", ""], ["-Jo", "ask", "x", ""], ["", "", "", ""]]


def test_a_group_that_is_dropped_is_no_added_column(course):
    course.grade(CLASS)
    course.grade(CLASS, keys={"more": "[marks]\nsigns = 0"})
    assert "signs" not in course.table()[0]


@pytest.mark.parametrize("file", ["cp3.py", "Cy Poe/lasso.py", "poecy_103_900_lasso.py"])
@pytest.mark.parametrize("sheet", [SHEET, None], ids=["sheet", "no sheet"])
def test_a_comment_waits_for_a_missing_students_work(course, file, sheet):
    course.grade(CLASS, SHEET)
    course.edit({"Poe, Cy": {"comment": "extension"}})
    course.grade(CLASS, SHEET)
    course.grade(CLASS | {file: 30}, sheet)
    assert sorted((row.score, row.comment) for row in course.rows) == [
        (10, ""),
        (20, ""),
        (30, "extension"),
    ]
    assert course.column("Lasso (5)")[-1] == ("30" if sheet else "")


def test_a_row_added_by_hand_reaches_the_sheet(course):
    course.grade(CLASS)
    course.edit({"Cy Poe": {"score": "45"}})
    course.grade(CLASS, SHEET)
    assert course.column("Lasso (5)") == ["100.00", "10", "20", "45"]


def test_an_override_outlasts_the_work(course):
    course.grade(CLASS)
    course.edit({"bo": {"override": "25"}})
    assert course.grade({"ann.py": 10}) == {"ann": 10, "bo": 25}
    assert [page.name for page in course.out.glob("feedback/*")] == ["ann.html"]
    assert course.grade(CLASS) == {"ann": 10, "bo": 25}


def test_an_override_reaches_a_student_whose_number_was_rounded(course):
    files = {"202310010001.py": 10, "202310010002.py": 20}
    course.grade(files)
    edits = {name: {"student": "2.0231E+11"} for name in ("202310010001", "202310010002")}
    edits["202310010002"]["override"] = "25"
    course.edit(edits, order=reversed)
    assert course.grade(files) == {"202310010001": 10, "202310010002": 25}
    edits["202310010002"]["feedback"] = ""
    course.edit(edits)
    course.refuses("'2.0231E.11' for its student", files)


def test_an_override_reaches_a_student_whose_id_was_rounded(course):
    sheet = SHEET.replace(",10", ",20231001000").replace(",,,,20231001000", ",,,,10")
    course.grade({"ann.py": 10}, sheet)
    edits = {name: {"id": "2.0231E+11"} for name in ("ann", "Kim, Bo", "Poe, Cy")}
    edits["Poe, Cy"]["override"] = "25"
    course.edit(edits)
    assert course.grade({"ann.py": 10}, sheet) == {"ann": 10, "Kim, Bo": 0, "Poe, Cy": 25}


def test_a_total_under_the_table_is_no_student(course):
    course.grade(CLASS)
    course.edit({"Total": {"score": "30"}})
    assert course.grade(CLASS) == {"ann": 10, "bo": 20}


def test_two_rows_of_one_student_are_refused(course):
    course.grade(CLASS)
    course.edit({"Ann": {"override": "3"}})
    course.refuses("two rows are ann's", CLASS)


def test_overrides_are_listed_and_doubted(course):
    keys = {"points": 20}
    course.grade(CLASS, keys=keys)
    course.edit({"ann": {"override": "150"}, "bo": {"score": "18,5"}})
    course.grade(CLASS, keys=keys)
    assert course.changes == ["ann: 10 → 150 (your override)", "bo: 20 → 18.5 (your override)"]
    assert course.column("after", "changes.csv") == ["150", "18.5"]
    assert course.warnings == "the override of ann is 150, which is not between 0 and 20"
    course.edit({"ann": {"override": ""}})
    course.grade(CLASS, keys=keys)
    assert course.changes == ["ann: 150 → 10 (your override was removed)"]


def test_an_override_that_reads_two_ways_is_refused(course):
    course.grade(CLASS, keys={"points": 2000})
    course.edit({"ann": {"override": "1,500"}})
    course.refuses("could be 1.5 or 1500", CLASS, keys={"points": 2000})


def test_files_that_are_out_of_date_are_said(course):
    course.grade(CLASS, SHEET)
    (course.out / "gradebook.xlsx").touch()
    course.grade(CLASS)
    assert "upload.csv is from an earlier run" in course.warnings
    assert "gradebook.xlsx is not read" in course.warnings
