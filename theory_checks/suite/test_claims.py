"""Every claim of the catalog as a test, by the same search as `verify`."""

from collections.abc import Callable
from functools import cache, partial

import pytest

from theory_checks.claims import CATALOG
from theory_checks.claims.claim import Setting
from theory_checks.pytest_plugin import search_options, team_of
from theory_checks.records.report import Report
from theory_checks.testing import assert_held
from theory_checks.verification.verify import verify


@pytest.fixture(scope="module")
def report_on(request: pytest.FixtureRequest) -> Callable[[Setting], Report]:
    """The selected claims of one setting share a run, as they share instances. So do workers."""
    tests = [item for item in request.session.items if getattr(item, "function", 0) is test_claim]
    selected = [CATALOG[item.callspec.params["id"]] for item in tests]  # type: ignore[attr-defined]

    @cache
    def run(setting: Setting) -> Report:
        alike = [claim for claim in selected if claim.setting == setting]
        search = partial(verify, alike, **search_options(request.config))
        team = team_of(request.config)
        return team.result(f"claims-like-{alike[0].id}", search) if team else search()

    return run


@pytest.mark.parametrize("id", CATALOG)
def test_claim(id: str, report_on: Callable[[Setting], Report]) -> None:
    assert_held(report_on(CATALOG[id].setting)[id])
