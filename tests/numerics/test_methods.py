"""Each method alone, judged by its optimality conditions, so that no fallback hides a fault."""

import numpy as np
import pytest

from theory_checks.numerics import (
    active_set,
    conic,
    design,
    least_distance,
    linear_program,
    pivoting,
    proximal,
)
from theory_checks.problems.penalties import L1

SHAPES = [(6, 10), (30, 8), (40, 120), (60, 400), (300, 90)]


def data(n, d):
    rng = np.random.default_rng(n + d)
    A = rng.standard_normal((n, d)) + 0.5 * rng.standard_normal((n, 1))
    A[:, 1], A[:, 2] = A[:, 0], 0
    return A, A[:, :5] @ rng.standard_normal(5) + rng.standard_normal(n)


def assert_stationary(A, t, v, level, positive=False):
    pull = (t - A @ v) @ A
    assert (pull if positive else np.abs(pull)).max() <= level * (1 + 1e-6)
    assert pull @ v == pytest.approx(level * np.abs(v).sum(), rel=1e-6)
    assert not positive or v.min() >= 0


@pytest.mark.parametrize("method", [active_set, least_distance])
@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("fraction", [0.3, 1e-4])
@pytest.mark.parametrize("shape", SHAPES)
def test_penalized(method, positive, fraction, shape):
    A, t = data(*shape)
    level = fraction * np.abs(t @ A).max()
    v = method.penalized(A, t, np.full(shape[1], level), positive)
    assert_stationary(A, t, v, level, positive)


@pytest.mark.parametrize("method", [active_set, least_distance, conic])
@pytest.mark.parametrize("shape", SHAPES[:3])
def test_constrained(method, shape):
    A, t = data(*shape)
    v = method.constrained(A, t, 1.0)
    assert np.abs(v).sum() == pytest.approx(1)
    assert_stationary(A, t, v, np.abs((t - A @ v) @ A).max())


@pytest.mark.parametrize(
    "method",
    [
        lambda A, t: active_set.basis_pursuit(A, t, 1e-7),
        linear_program.basis_pursuit,
        conic.basis_pursuit,
    ],
)
@pytest.mark.parametrize("shape", [(6, 10), (40, 120)])
def test_basis_pursuit(method, shape):
    A, t = data(*shape)
    v, theta = method(A, t)
    assert A @ v == pytest.approx(t)
    assert np.abs(theta @ A).max() <= 1 + 1e-7
    assert theta @ t == pytest.approx(np.abs(v).sum())


def test_conic_gives_the_residual_as_its_dual():
    A, t = data(6, 10)
    v, residual = conic.penalized(A, t, 0.5, L1().model)
    assert_stationary(A, t, v, 0.5)
    assert residual == pytest.approx(t - A @ v, abs=1e-7)


def test_careful_moves_alone_reach_the_optimum(monkeypatch):
    monkeypatch.setattr(pivoting, "BOLD_ROUNDS", 0)
    A, t = data(40, 120)
    assert_stationary(A, t, active_set.penalized(A, t, np.full(120, 0.1)), 0.1)


def test_a_support_large_enough_for_cholesky():
    A, t = data(400, 300)
    v = active_set.penalized(A, t, np.ones(300))
    assert np.count_nonzero(v) > 250
    assert_stationary(A, t, v, 1.0)


def test_descent_recovers_from_too_long_a_step():
    A, t = data(30, 8)
    path = proximal.descend(A, t, lambda v, step: L1().prox(v, 3 * step), np.zeros(8), step=100.0)
    assert_stationary(A, t, [next(path) for _ in range(40)][-1], 3.0)


def test_projection_on_the_l1_ball():
    assert proximal.onto_l1_ball(np.array([3.0, -2, 0.1]), 2).tolist() == [1.5, -0.5, 0]
    assert proximal.onto_l1_ball(np.array([0.5, -0.5]), 2).tolist() == [0.5, -0.5]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("ridge_root", "tasks"), [(0.0, 1), (0.7, 1), (0.0, 2), (0.7, 3)])
def test_an_implicit_design_acts_as_its_matrix(order, ridge_root, tasks, monkeypatch):
    monkeypatch.setattr(design, "BLOCK_ENTRIES", 20)
    rng = np.random.default_rng(0)
    X, means, roots = np.asarray(rng.random((9, 7)), order=order), rng.random(7), rng.random(9)
    blocks = [(X - means) * roots[:, None]] + [ridge_root * np.eye(7)] * bool(ridge_root)
    matrix = np.kron(np.vstack(blocks), np.eye(tasks))
    A = design.Implicit(X, means, roots, np.full(len(means), ridge_root), tasks)
    v, r = rng.random(matrix.shape[1]), rng.random(len(matrix))
    assert np.array_equal(np.asarray(A), matrix)
    assert np.array_equal(A[:, np.array([5, 0])], matrix[:, [5, 0]])
    assert A @ v == pytest.approx(matrix @ v)
    assert r @ A == pytest.approx(r @ matrix)
    assert design.lengths(A) == pytest.approx(np.linalg.norm(matrix, axis=0))
