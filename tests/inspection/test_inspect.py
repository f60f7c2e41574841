import json
import math

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso

from theory_checks.cli import main
from theory_checks.engine import inspect as engine
from theory_checks.geometry.witness_probability import witness_probability


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(X, y, *options):
        data, report = tmp_path / "data.npz", tmp_path / "report.json"
        np.savez(data, X=X, y=y)
        assert main(["inspect", str(data), "--target", "y", "--json", str(report), *options]) == 0
        found = json.loads(report.read_text(), parse_constant=pytest.fail)
        return found, " ".join(capsys.readouterr().out.split())

    return inspect


def test_an_orthogonal_design_has_the_known_values(inspect):
    found, text = inspect(2 * np.eye(4), [6, 0, 0, 0], "--lam", "1", "--sigma", "2")
    assert (found["format"], found["design"]["rank"]) == (1, 4)
    assert found["lasso"]["w"] == pytest.approx([2, 0, 0, 0])
    assert found["support"]["incoherence"] == 1
    assert found["support"]["restricted_eigenvalue"] == pytest.approx([1, 1])
    lam = math.sqrt(2 * math.log(120))
    assert found["guarantees"] == pytest.approx(
        {
            "sigma": 2,
            "sigma_given": True,
            "l2_error": 2 * math.sqrt(2 * math.log(160)),
            "lam_needed": lam,
            "lam_textbook": 8 * math.sqrt(math.log(4)),
            "detectable": math.sqrt(2 * math.log(40)) + lam,
        }
    )
    assert "The lam above is too small" in text


def test_on_the_diabetes_data_it_selects_what_scikit_learn_does(inspect):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    found, text = inspect(X, y, "--intercept", "--standardize")
    fit = Lasso(found["lasso"]["lam"], tol=1e-12).fit(X / X.std(axis=0), y)
    assert found["lasso"]["w"] == pytest.approx(fit.coef_, abs=1e-6)
    assert found["lasso"]["unique"] is True
    assert "consider" not in text
    assert "consider --intercept" in inspect(X, y)[1]


def test_the_lam_needed_keeps_its_promise(inspect):
    X, w_star = np.random.default_rng(0).standard_normal((60, 80)), np.eye(80)[3]
    found, _ = inspect(X, X @ w_star, "--support", "x3", "--sigma", "1")
    lam = found["guarantees"]["lam_needed"]
    assert witness_probability(X, w_star, 1.0, lam).rate > 0.95
    assert witness_probability(X, w_star, 1.0, lam / 4).rate < 0.95


def test_a_duplicate_column_is_named(inspect):
    found, text = inspect([[1, 1, 0], [2, 2, 1], [1, 1, 0]], [1, 2, 1])
    assert found["lasso"]["unique"] is False
    assert found["guarantees"]["lam_needed"] is None
    assert "Weight can move among X0, X1 at no cost" in text


def test_a_support_that_basis_pursuit_misses_has_no_guarantee(inspect):
    found, text = inspect([[1, 0, 0.6], [0, 1, 0.6]], [1, 1], "--support", "X0, X1")
    assert found["support"]["incoherence"] == pytest.approx(-0.2)
    assert found["support"]["nullspace_condition"] is False
    assert "X2 mimics" in text
    assert "give --sigma" in text


def test_past_the_bracket_s_limit_a_wider_one_still_holds(inspect, monkeypatch):
    X = np.random.default_rng(0).standard_normal((15, 25))
    low, high = inspect(X, X[:, 0])[0]["support"]["restricted_eigenvalue"]
    monkeypatch.setattr(engine, "MAX_COLUMNS", 10)
    wider = inspect(X, X[:, 0])[0]["support"]["restricted_eigenvalue"]
    assert 0 < wider[0] < low <= high < wider[1]


@pytest.mark.parametrize(
    ("X", "y", "options", "words"),
    [
        (np.eye(2), [0, 0], [], "selected 0 of 2"),
        (np.zeros((2, 2)), [1, 2], ["--standardize"], "never selected: X0, X1"),
        (np.ones((3, 2)), [1, 2, 3], ["--support", "X0,X1"], "no guarantee applies"),
        ([[2]], [1], ["--sigma", "1"], "No column is left"),
        ([[2]], [1], ["--intercept"], "rank 0 of 1"),
    ],
)
def test_degenerate_data_is_described(inspect, X, y, options, words):
    assert words in inspect(X, y, *options)[1]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--support=flw", "did you mean 'flow'"),
        ("--support=output", "is the target"),
        ("--lam=0", "lam must be positive"),
        ("--sigma=nan", "sigma must be finite"),
    ],
)
def test_a_bad_option_exits_2(option, message, capsys, pytestconfig):
    data = pytestconfig.rootpath / "examples/data.csv"
    assert main(["inspect", str(data), "--target", "output", option]) == 2
    assert message in capsys.readouterr().err
