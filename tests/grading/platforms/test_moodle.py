"""Moodle's downloads, its grading worksheet, and what its importers take."""

import csv
import html
import io
import re

import pytest

ENGLISH = (
    *("Identifier", "Full name", "Status", "Group", "Grade", "Maximum grade"),
    *("Grade can be changed", "Last modified (submission)", "Online text"),
    *("Last modified (grade)", "Feedback comments"),
)
GERMAN = (
    *("ID", "Vollständiger Name", "Status", "Gruppe", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)", "Texteingabe online"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
)
NUMBERED = tuple(f"見出し{letter}" for letter in "abcdefghijk")
FIELDS = ("id", "name", "status", "team", "grade", "top", "open", "at", "text", "graded", "comment")
USUAL = {"status": "Submitted", "top": "100.00", "open": "Yes", "graded": "-"}
ANN, BO = "Ann Lee_7_assignsubmission_file/lasso.py", "Bo Kim_8_assignsubmission_file/lasso.py"
TEAMS = {
    "Team A_7_assignsubmission_file/lasso.py": 80,
    "Ramp;D 2_9_assignsubmission_file/lasso.py": 30,
}
languages = pytest.mark.parametrize("headings", [ENGLISH, GERMAN, NUMBERED])


def worksheet(*students, headings=ENGLISH, without=("team",)):
    """Ann, Bo, Cy and Di are the participants 7 to 10, with these cells."""
    text = io.StringIO()
    writer = csv.DictWriter(text, [f for f in FIELDS if f not in without], extrasaction="ignore")
    writer.writerow(dict(zip(FIELDS, headings, strict=True)))
    names = ("Ann Lee", "Bo Kim", "Cy Poe", "Di Roy")
    for id, (name, cells) in enumerate(zip(names, students, strict=False), start=7):
        own = {"id": f"Participant {id}", "name": name, "at": "Monday, 2 March 2026, 9:15 AM"}
        writer.writerow(USUAL | own | cells)
    return text.getvalue()


def teams(*names, without=(), **options):
    names = names or ("R&D_2", "Team A", "Team A", "Team C")
    return worksheet(*({"team": name} for name in names), without=without, **options)


def shown(markup):
    return html.unescape(re.sub("<.*?>", "", markup))


@languages
@pytest.mark.parametrize("without", [(), ("name",)], ids=["named", "blind"])
def test_a_teams_mark_goes_to_every_member(course, headings, without):
    course.grade(TEAMS, teams(headings=headings, without=without))
    assert course.column(headings[4]) == ["30", "80", "80", ""]
    assert course.column("id", "gradebook.csv") == ["7", "8", "9", "10"]
    assert len(course.seeds) == 2
    assert list(course.handed_back()) == [
        "to-ramp-d-2_9_assignsubmission_file_feedback.html",
        "to-team-a_7_assignsubmission_file_feedback.html",
    ]


def test_teams_that_the_sheet_cannot_tell_are_refused(course):
    course.refuses("Group column", TEAMS, teams(without=("team",)))
    course.refuses("Group column", TEAMS, teams("Renamed", "Too", without=("name",)))
    course.refuses("two teams go by the name Team A", TEAMS, teams("Team A", "Team_A"))


def test_the_default_team_has_no_number(course):
    course.grade({"Default group_assignsubmission_file/a.py": 60}, teams("Default group", "B"))
    assert course.column("Grade") == ["60", ""]
    assert "no page for Default group" in course.warnings


def test_teams_as_moodle_named_them_before_4_1(course):
    files = {"Team A-Bo Kim_8_assignsubmission_file_/lasso.py": 80}
    course.grade(files, teams())
    assert course.column("Grade") == ["", "80", "", ""]


def test_an_override_is_the_teams_or_one_members(course):
    course.grade(TEAMS)
    course.edit({"Team A": {"override": "85"}})
    assert course.grade(TEAMS, teams()) == {"Ann Lee": 30, "Bo Kim": 85, "Cy Poe": 85, "Di Roy": 0}
    course.edit({"Cy Poe": {"comment": "see me"}})
    course.grade(TEAMS, teams())
    assert "see me" not in "".join(course.handed_back().values())
    course.edit({"Cy Poe": {"override": "40"}})
    course.grade(TEAMS, teams(), again=["Bo Kim"])
    assert (course.column("Grade"), course.reused) == (["30", "85", "40", ""], 1)
    assert len(course.handed_back()) == 1
    assert "no page for Team A, as the team's marks differ" in course.warnings
    course.refuses("by team member, so give --sheet", TEAMS)


def test_the_override_of_a_team_that_left_reaches_no_participant(course):
    course.grade(TEAMS | {"Gone_10_assignsubmission_file/lasso.py": 5})
    course.edit({"Gone": {"override": "99"}})
    for _ in range(2):
        assert course.grade(TEAMS, teams())["Di Roy"] == 0


def test_a_cell_full_of_semicolons_does_not_decide_the_separator(course):
    course.grade({ANN: 80}, worksheet({"text": "a&nbsp;" * 50_000}, {}))
    assert course.column("Grade") == ["80", ""]


@languages
def test_a_second_upload_has_the_current_comment(course, headings):
    def regrade(files, ann, bo):
        course.grade(files, worksheet({"comment": ann}, {"comment": bo}, headings=headings))
        return course.column(headings[-1])

    first = regrade({ANN: "50 rho < lam", BO: "60 one sweep"}, "", "")
    assert first == ["rho &lt; lam", "one sweep"]
    course.edit({"Ann Lee": {"comment": "see me"}})
    for _ in range(2):
        second = regrade({ANN: "50 rho < lam", BO: 100}, first[0], f"<p>{first[1]}</p>")
        assert second == ["see me", ""]
    assert course.changes == [
        "Ann Lee: 'rho < lam' → 'see me' (upload.csv replaces the sheet's comment)",
        "Bo Kim: 'one sweep' → '' (upload.csv replaces the sheet's comment)",
    ]


@pytest.mark.parametrize("comment", ["Well argued", '<img src="a.png">', "-1 for style"])
def test_a_comment_written_in_moodle_stays(course, comment):
    course.grade({ANN: "50 one sweep"}, worksheet({"comment": comment}))
    assert course.column("Feedback comments")[0] in (comment, f"<p>{comment}</p>")
    assert "Ann Lee keeps the sheet's comment" in course.warnings


@pytest.mark.parametrize("comment", ["-2 next time", "=good", "@ann <b> & co", "'tis fine"])
def test_a_comment_reaches_the_student_as_typed(course, comment):
    course.grade({ANN: 80}, worksheet({}))
    course.edit({"Ann Lee": {"comment": comment}})
    for _ in range(2):
        course.grade({ANN: 80}, worksheet({}))
        (page,), (cell,) = course.handed_back().values(), course.column("Feedback comments")
        assert f"instructor: {comment}" in shown(page)
        assert shown(cell) == comment
        assert cell[0] not in "=+-@"
        assert course.table()[0]["comment"][0] not in "=+-@"


@languages
def test_a_scale_is_refused(course, headings):
    text = worksheet(
        {"top": "Fail\nPass"}, {"top": "Fail\nPass", "grade": "Pass"}, headings=headings
    )
    course.refuses(r"graded on a scale \(Fail, Pass\)", {ANN: 80}, text)


def test_a_name_may_start_with_a_dot(course):
    files = {". Lee_7_assignsubmission_file/lasso.py": 80, "._Bo_8_assignsubmission_file_a.py": 5}
    assert course.grade(files, worksheet({"name": ". Lee"})) == {". Lee": 80}
    assert list(course.handed_back()) == ["to-lee_7_assignsubmission_file_feedback.html"]


@languages
def test_lateness_is_read_from_the_status(course, headings):
    late = {"status": "Submitted - 2 hours 5 mins late - Graded"}
    extended = {"status": "Submitted - Extension granted until: 9 March 2026, 9:00 AM"}
    overdue = {"status": "No submission - Assignment is overdue by: 3 days"}
    course.grade({ANN: 80, BO: 70}, worksheet(late, extended, overdue, headings=headings))
    assert [row.late for row in course.rows] == [True, False, False]


@languages
def test_grades_that_are_all_alike_are_not_the_maximum(course, headings):
    cells = {"grade": "10,00", "top": "10,00", "comment": "5"}
    course.grade({ANN: 85}, worksheet(cells, cells, headings=headings))
    assert course.column(headings[4]) == ["8,5", "10,00"]


def test_rows_about_the_headings_are_passed_over(course):
    header, _, body = worksheet({}, {}).partition("\n")
    course.grade({ANN: 80}, f"Week 3\n\n{header}\n,,,points,points\n{body}")
    assert course.column("Grade") == ["points", "80", ""]


def test_a_locked_grade_is_said(course):
    course.grade({ANN: 80}, worksheet({"open": "No"}))
    assert "Ann Lee's grade is locked" in course.warnings


def test_blind_marking_goes_by_the_participants_number(course):
    files = {"Participant_8_assignsubmission_file/lasso.py": 80}
    for without in (("team",), ("team", "name")):
        course.grade(files, worksheet({}, {}, without=without))
        assert course.column("Grade") == ["", "80"]


def test_a_canvas_id_is_no_participants(course):
    course.grade({"poecy_7_900_lasso.py": 80}, worksheet({}))
    assert course.column("Grade") == [""]
