"""A report as JUnit XML, which keeps failure, error and skip apart."""

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from theory_checks.outcome import Verdict
from theory_checks.records.report import Report


def junit_xml(report: Report) -> bytes:
    name = ascii(report.solver)[1:-1]
    suite = TestSuite(f"theory-checks {name}")
    if report.compared_with:
        suite.add_property("compared_with", ascii(report.compared_with)[1:-1])
    for result in report.results:
        case = TestCase(result.id, "theory_checks", result.seconds)
        faults = report.faults_in(result.id)
        if result.blocks:
            kind = Failure if faults[0].verdict is Verdict.VIOLATED else Error
            outcome = kind(faults[0].headline)
            outcome.text = "\n\n".join(map(str, faults))
            case.result = [outcome]
        elif result.verdict is not Verdict.HOLDS:
            case.result = [Skipped(result.excuse)]
        suite.add_testcase(case)
    if report.undecided:
        case = TestCase("enough-decided", "theory_checks")
        case.result = [Error(report.undecided)]
        suite.add_testcase(case)
    document = JUnitXml()
    document.add_testsuite(suite)
    document.update_statistics()
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + bytes(document.tostring()) + b"\n"
