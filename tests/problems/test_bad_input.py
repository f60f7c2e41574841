import pickle

import numpy as np
import pytest
from scipy import sparse

from theory_checks.problems import BasisPursuit, Constrained, Penalized
from theory_checks.problems.penalties import L1, Fused, Groups, Intervals, Tree

X, y = np.eye(3), np.array([1.0, 2, 3])


def lasso(**options):
    return Penalized(X, y, 0.1, **options)


REFUSALS = {
    "X has NaN or infinity at index [0, 1]": lambda: Penalized([[1, np.nan]], [1], 1),
    "y has NaN or infinity": lambda: Penalized(X, [1, np.inf, 0], 1),
    "X must be a rectangular array": lambda: Penalized([[1, 2], [3]], [1, 2], 1),
    "y must be a rectangular array": lambda: Penalized(X, ["a", "b", "c"], 1),
    "of real numbers": lambda: Penalized(X * 1j, y, 1),
    "X must be a matrix": lambda: Penalized(y, y, 1),
    "X is empty": lambda: Penalized(np.zeros((3, 0)), y, 1),
    "X has 3 rows, but the shape of y is (2,)": lambda: Penalized(X, [1, 2], 1),
    "the shape of y is (3, 3)": lambda: Constrained(X, X, 1),
    "rescale it": lambda: Penalized(X * 1e200, y, 1),
    "lam must be finite and not negative": lambda: Penalized(X, y, -1),
    "lam must be a number": lambda: Penalized(X, y, None),
    "radius must be finite": lambda: Constrained(X, y, np.nan),
    "unknown loss factor": lambda: lasso(loss="1/3N"),
    "past the limit of 200,000,000": lambda: Penalized(np.broadcast_to(1.0, (20_000,) * 2), y, 1),
    "past the limit of 20,000,000": lambda: BasisPursuit(sparse.eye(5_000), y),
    "inconsistent": lambda: BasisPursuit([[1], [1]], [1, 1.0001]),
    "sample_weight must have 3 entries": lambda: lasso(sample_weight=[1, 1]),
    "not all zero": lambda: lasso(sample_weight=[0, 0, 0]),
    "penalty must be one such as": lambda: lasso(penalty="groups"),
    "several responses take only": lambda: Penalized(X, X, 1, penalty=Fused()),
    "w must have the shape (3,)": lambda: lasso().certify([1, 2]),
    "the problem has no intercept": lambda: lasso().certify(y, b=1),
    "one number per response": lambda: lasso(intercept=True).certify(y, b=y),
    "accuracy must be from": lambda: lasso().certify(y, 0),
    "theta must be finite and have the shape of y": lambda: lasso().dual_bound([1]),
    "3 columns, but there are 2 weights": lambda: lasso(penalty=L1([1, 1])),
    "not negative": lambda: Groups([[0], [1]], [1, -1]),
    "index 1 appears twice": lambda: Groups([[0, 1], [1, 2]]),
    "group index -1 is out of range": lambda: Groups([[-1, 0]]),
    "group index 3 is out of range": lambda: lasso(penalty=Groups([[0, 1], [2, 3]])),
    "column 1 is in no group": lambda: lasso(penalty=Groups([[0, 2]])),
    "each group must be a list of whole numbers, not [0.5]": lambda: Groups([[0.5]]),
    "whole numbers, not 0": lambda: Groups([0, 0, 1]),
    "whole numbers, not [True, False]": lambda: Groups([[True, False]]),
    "groups must be lists of indices": lambda: Groups(3),
    "no group may be empty": lambda: Groups([[0], []]),
    "2 groups, but 1 weights": lambda: Groups([[0], [1]], [1]),
    "cycle: node 1": lambda: Tree([-1, 2, 1]),
    "cycle: node 0": lambda: Tree([0]),
    "the parent of node 1 is 5": lambda: Tree([-1, 5]),
    "parents must be a list of whole numbers": lambda: Tree([None, 0]),
    "the tree has 2 nodes": lambda: lasso(penalty=Tree([-1, 0])),
    "sparsity must be above zero": lambda: Fused(0, 1),
    "smoothness must be finite and not negative": lambda: Fused(1, -1),
    "at most 2,000 coefficients": lambda: Penalized(
        np.ones((1, 2001)), [1], 1, penalty=Intervals()
    ),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_bad_input_gets_one_sentence(words):
    with pytest.raises(ValueError, match=r"\A[^\n]*\Z") as raised:
        REFUSALS[words]()
    assert words in str(raised.value)


@pytest.mark.parametrize("convert", [np.ndarray.tolist, np.float32, np.int64, sparse.csr_array])
def test_any_container_of_numbers_will_do(convert):
    problem = Penalized(convert(X), y[:, None], 0.1)
    assert problem.certify((y - 0.3)[:, None].tolist()).verdict == "holds"


def test_later_changes_to_the_data_do_not_reach_a_problem():
    design, response, weights = X.copy(), y.copy(), np.ones(3)
    problem = Penalized(design, response, 0.1, penalty=L1(weights), sample_weight=weights)
    for array in (design, response, weights, problem.solve().w, problem.solve().dual):
        array[0] *= 5
    assert problem.solve().w == pytest.approx(y - 0.3)
    assert problem.certify(y - 0.3).verdict == "holds"


def test_a_change_to_a_design_too_large_to_copy_is_refused():
    design = np.random.default_rng(0).random((600, 500))
    problem = Penalized(design, design[:, 0], 1)
    w = problem.solve().w
    design[17, 3] += 1e-3
    for use in (problem.solve, lambda: problem.certify(w)):
        with pytest.raises(ValueError, match="X was changed"):
            use()


def test_a_problem_is_replaced_and_not_changed():
    problem = lasso()
    with pytest.raises(AttributeError, match="replace"):
        problem.lam = 1
    assert problem.replace(lam=1).solve().w.tolist() == [0, 0, 0]


def test_a_solved_problem_can_be_sent_to_a_worker():
    problem = lasso(intercept=True, penalty=Tree([-1, 0, 0]))
    w = problem.solve().w
    assert pickle.loads(pickle.dumps(problem)).certify(w).verdict == "holds"
