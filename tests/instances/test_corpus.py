"""The corpus is fixed, fair, and has the traits that it claims."""

import hashlib

import numpy as np
import pytest
from hypothesis import given

import theory_checks as tc
from theory_checks.checking.batches import CORPUS
from theory_checks.instances import SUITES, Family, Spec, build, corpus
from theory_checks.instances.draft import TRAITS
from theory_checks.instances.fingerprint import fingerprint
from theory_checks.instances.properties import properties_of
from theory_checks.strategies import designs, problems

CONSTRUCTIONS = [name for name, trait in TRAITS.items() if trait.axis == "optimum"]


def test_the_corpus_is_the_same_on_every_machine():
    """Stored baselines name instances by content, so changing this needs a changelog entry."""
    names = [fingerprint(i.problem) for suite in SUITES for i in corpus(Family(), suite, 100)]
    assert hashlib.sha256("".join(names).encode()).hexdigest()[:16] == "edd7254c72dae8b9"


def test_every_trait_occurs_in_a_standard_run_inside_its_suite():
    seen = set()
    for form in ("penalized", "constrained"):
        for suite, count in CORPUS.items():
            for instance in corpus(Family(form), suite, count):
                seen.update(instance.spec.traits)
                assert SUITES[suite].admits(instance.problem)
                assert instance.problem.n <= 200
                assert instance.problem.d <= 500
    assert seen == set(TRAITS)


@pytest.mark.parametrize("form", ["penalized", "constrained", "basis-pursuit"])
@pytest.mark.parametrize("trait", CONSTRUCTIONS)
def test_a_constructed_optimum_is_the_optimum(trait, form):
    for seed in range(10):
        family = Family(form, intercept=form == "constrained")
        instance = build(Spec("edge", 9, 6, seed, (trait,)), family)
        assert instance.problem.certify(instance.truth, 1e-10).verdict == "holds"


@pytest.mark.parametrize(
    ("trait", "feature"),
    [
        ("needed-later", "late-feature"),
        ("leaves-the-path", "leaving-feature"),
        ("changes-sign", "leaving-feature"),
    ],
)
def test_a_constructed_trait_is_present(trait, feature):
    for seed in range(20):
        assert feature in properties_of(
            build(Spec("ordinary", 12, 6, seed, (trait,)), Family()).problem
        )


def test_near_duplicates_and_tiny_lam_are_outside_the_suites():
    X, y = np.array([[1.0, 1.001], [2.0, 2.0], [0.5, 0.5]]), np.array([1.0, 2.0, 0.0])
    assert not SUITES["hard"].admits(tc.Penalized(X, y, 0.1))
    assert SUITES["hard"].admits(tc.Penalized(X[:, [0, 0]] * [1, -2], y, 0.1))
    assert not SUITES["hard"].admits(tc.Penalized(X[:, :1], y, 1e-6))
    assert SUITES["extreme"].admits(tc.Penalized(X, y, 1e-6))


@given(problems("constrained", "edge", intercept=True, max_size=(6, 5)))
def test_the_strategy_gives_what_it_was_asked_for(problem):
    assert isinstance(problem, tc.Constrained)
    assert problem.intercept
    assert problem.n <= 6
    assert problem.d <= 5
    tc.assert_optimal(problem, (problem.solve().w, problem.solve().b), 1e-9)


@given(designs("hard"))
def test_designs_are_finite_matrices(X):
    assert X.ndim == 2
    assert np.isfinite(X).all()


def test_terms_that_cancel_leave_no_dust_in_y():
    traits = ("mostly-zero", "standardised", "ends-active")
    problem = build(Spec("ordinary", 3, 7, 9331694, traits), Family("basis-pursuit")).problem
    assert np.abs(problem.y).max() == 0 or np.abs(problem.y).max() > 1e-6
