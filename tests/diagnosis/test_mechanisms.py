"""Each mechanism is named, and is not named of a fault that only resembles it."""

from unittest import mock

import numpy as np
import pytest

import theory_checks as tc
from theory_checks.checking.batch_run import BatchRun
from theory_checks.diagnosis.diagnose import Diagnoser
from theory_checks.diagnosis.probes import generic_problem
from theory_checks.instances import Family
from theory_checks.judging.trial import Trial

pytestmark = pytest.mark.usefixtures("scratch")


def right(X, y, lam, **parts):
    return tc.Penalized(X, y, lam, **parts).solve().w


def causes(solve, **options):
    options = {"suite": "ordinary", "effort": "quick", "max_size": "12x12"} | options
    with mock.patch.object(BatchRun, "search"):
        faults = tc.check(solve, isolate=False, **options).faults
    assert faults
    return [fault.cause or "" for fault in faults]


def afterwards(finish):
    return lambda X, y, lam: finish(right(X, y, lam))


def lengths(X):
    return np.linalg.norm(X, axis=0)


def zero_from(threshold):
    return lambda X, y, lam: right(X, y, lam) * (lam < threshold(X.T @ y / len(y)))


def descent(step_of, momentum=lambda count: 0.0, steps=150):
    def solve(X, y, lam):
        gram, target = X.T @ X / len(y), X.T @ y / len(y)
        step, w, ahead = step_of(gram), 0 * target, 0 * target
        with np.errstate(all="ignore"):
            for count in range(steps):
                new = ahead - step * (gram @ ahead - target)
                new -= new.clip(-abs(step) * lam, abs(step) * lam)
                w, ahead = new, new + momentum(count) * (new - w)
        return w

    return solve


def safe(gram):
    return 1 / np.linalg.norm(gram, 2)


def fista_momentum(count):
    paces = [1.0]
    while len(paces) < count + 2:
        paces.append((1 + (1 + 4 * paces[-1] ** 2) ** 0.5) / 2)
    return (paces[-2] - 1) / paces[-1]


def own_part_left_out(X, y, lam):
    n, d = X.shape
    return right(np.r_[X, np.diag(lengths(X))], np.r_[y, np.zeros(d)], lam * n / (n + d))


def in_half_precision(X, y, lam):
    return right(*(data.astype("float16").astype(float) for data in (X, y)), lam)


def least_squares_thresholded(X, y, lam):
    w = np.linalg.lstsq(X, y)[0]
    return w - w.clip(-lam, lam)


def selected_and_unshrunk(X, y, lam):
    return np.linalg.lstsq(X * (abs(X.T @ y) > len(y) * lam), y)[0].round(12)


NAMED = {
    "from lam = lam_max/2 up": zero_from(lambda pulls: abs(pulls).max() / 2),
    "from lam = max(Xᵀy)/N up": zero_from(np.max),
    "jumps from the optimum to 0": zero_from(lambda pulls: np.median(abs(pulls))),
    "never goes below lam = lam_max/3": lambda X, y, lam: right(
        X, y, max(lam, abs(X.T @ y).max() / len(y) / 3)
    ),
    "shifted one place to the right": afterwards(lambda w: np.roll(w, 1)),
    "sorted by value, the smallest first": afterwards(np.sort),
    "norm of their columns, the largest first": lambda X, y, lam: right(
        X[:, np.argsort(-lengths(X), kind="stable")], y, lam
    ),
    "the optimum × 1.5": afterwards(lambda w: 1.5 * w),
    "multiplied by its column's norm": lambda X, y, lam: right(X, y, lam) * lengths(X),
    "limited to ±0.5": afterwards(lambda w: w.clip(-0.5, 0.5)),
    "negative coefficients set to 0": afterwards(lambda w: w.clip(0)),
    "in absolute value": afterwards(np.abs),
    "to the nearest 0.01": afterwards(lambda w: w.round(2)),
    "the smallest ones set to 0": afterwards(lambda w: w * (abs(w) > 0.3)),
    "rounded to float16": in_half_precision,
    "soft-thresholded once": least_squares_thresholded,
    "hard threshold": selected_and_unshrunk,
    "lam × ‖xⱼ‖² × 1/N": lambda X, y, lam: right(X, y, lam, penalty=tc.L1((X**2).mean(axis=0))),
    "where r = 1": own_part_left_out,
    "lam × std(y)": lambda X, y, lam: right(X, y, lam * y.std()),
    "5 steps of FISTA": descent(safe, fista_momentum, steps=5),
    "once X and y are scaled down": descent(lambda gram: 1.0),
    "once the columns are uncorrelated": descent(lambda gram: 1 / gram.diagonal().max()),
    "once a long column": descent(lambda gram: 3 * safe(gram)),
}


@pytest.mark.parametrize("words", NAMED)
def test_a_mechanism_is_named(words):
    accuracy = 1e-9 if "float16" in words else 1e-6
    assert any(words in cause for cause in causes(NAMED[words], accuracy=accuracy))


def largest_lost(w):
    return w * (abs(w) < abs(w).max())


def on_the_correlated(X, y, lam):
    return right(X * (abs(X.T @ y) > 1.5 * len(y) * lam), y, lam)


NEAR_MISSES = {
    "uphill": (descent(lambda gram: -safe(gram)), ["step"]),
    "uphill by a fixed step": (descent(lambda gram: -0.1), ["step"]),
    "too much momentum": (descent(safe, lambda count: 1.5), ["step"]),
    "twice the lam": (lambda X, y, lam: right(X, y, 2 * lam), ["too early", "scales"]),
    "one fixed lam": (lambda X, y, lam: right(X, y, 0.3), ["never goes below"]),
    "a tiny lam": (lambda X, y, lam: right(X, y, lam * 1e-5 / (1 + y[0] ** 2)), ["hard threshold"]),
    "the largest lost": (afterwards(largest_lost), ["small", "caps", "clips", "order"]),
    "screening": (on_the_correlated, ["small", "caps", "short columns", "ignores some"]),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_fault_that_resembles_one_is_not_given_its_name(name):
    solve, wrong_words = NEAR_MISSES[name]
    assert not [cause for cause in causes(solve) if any(words in cause for words in wrong_words)]


def unnormalised(X, y, lam, sample_weight):
    roots = np.sqrt(sample_weight)
    return right(X * roots[:, None], y * roots, lam)


def centred_plainly(X, y, lam, sample_weight):
    w = right(X - X.mean(axis=0), y - y.mean(), lam, sample_weight=sample_weight)
    return w, y.mean() - X.mean(axis=0) @ w


def root_sizes(X, y, lam, groups):
    return right(X, y, lam, penalty=tc.Groups(groups, [len(group) ** 0.5 for group in groups]))


def squared_weights(X, y, lam, weights):
    return right(X, y, lam, penalty=tc.L1(weights**2))


def whole_alpha_on_l1(X, y, alpha, l1_ratio=0.5):
    return right(X, y, alpha, ridge=alpha * (1 - l1_ratio))


@pytest.mark.parametrize(
    ("solve", "options", "words"),
    [
        (unnormalised, {}, "by N, and not by the sum"),
        (centred_plainly, {"intercept": True}, "plain means"),
        (root_sizes, {}, "each group by √size"),
        (squared_weights, {}, "the squares of the penalty's weights"),
        (whole_alpha_on_l1, {"params": {"l1_ratio": 0.5}}, "l1 term is misscaled by the factor 2"),
    ],
)
def test_a_slip_in_the_weights_is_named(solve, options, words):
    assert words in causes(solve, **options)[0]


def test_a_degeneracy_is_named_only_if_it_is_the_trouble_itself():
    def fails_when(is_special):
        return lambda X, y, lam: right(X, y, lam) + (np.nan if is_special(X, y, lam) else 0)

    edge = {"suite": "edge", "max_size": "8x8"}
    assert "y = 0" in causes(fails_when(lambda X, y, lam: not y.any()), **edge)[0]
    small_lam = fails_when(lambda X, y, lam: len(y) * lam < 0.01 * abs(X.T @ y).max())
    assert not any("lam = 0" in cause for cause in causes(small_lam, **edge))


def test_a_step_that_copied_columns_make_too_long_is_not_blamed_on_the_copies():
    solve = descent(lambda gram: 1 / (gram.diagonal().max() or 1), steps=300)
    assert not any("repeated" in cause for cause in causes(solve, suite="edge", max_size="8x8"))


def on_rows(count_of):
    return lambda X, y, lam: right(X[: count_of(len(y))], y[: count_of(len(y))], lam)


def on_columns(is_used):
    return lambda X, y, lam: right(X * is_used(np.arange(X.shape[1])), y, lam)


def capped(count_of):
    def solve(X, y, lam):
        ranks = np.argsort(np.argsort(-abs(right(X, y, lam))))
        return right(X * (ranks < count_of(X.shape[1])), y, lam)

    return solve


def garbled_when(is_garbled):
    return lambda X, y, lam: right(X, y, lam) * (1 + is_garbled(*X.shape) * np.cos(X[0]))


TALL, WIDE = (300, 6), (20, 400)


@pytest.mark.parametrize(
    ("shape", "solve", "words"),
    [
        (TALL, on_rows(lambda n: 200), "rows: it uses only the first 200,"),
        (TALL, on_rows(lambda n: n - n % 128 or n), "rows: it uses only whole blocks of 128,"),
        (TALL, on_rows(lambda n: n * 4 // 5), "rows: it uses only the first 80%,"),
        (TALL, on_rows(lambda n: int(9 * n**0.5)), "right up to 81 rows"),
        (WIDE, on_columns(lambda j: j < 100), "features: it uses only the first 100"),
        (WIDE, on_columns(lambda j: j % 7 == 0), None),
        (WIDE, capped(lambda d: 3), "at most 3 features"),
        (WIDE, capped(lambda d: 1 + int(np.log10(d))), None),
        (WIDE, garbled_when(lambda n, d: d > 300), "right up to 300 columns"),
        (WIDE, garbled_when(lambda n, d: d > 10 * n), None),
        (TALL, garbled_when(lambda n, d: n % 3 == 0), None),
        (
            TALL,
            lambda X, y, lam: right(X, y, lam / len(y) if len(y) > 100 else lam),
            "right up to 100 rows, and not with more; past that it solves another lam",
        ),
        (TALL, lambda X, y, lam: right(X, y, lam * (1 + (X.size > 1500))), "lam × 2"),
    ],
)
def test_a_limit_on_size_is_measured_from_one_failure(judge_of, shape, solve, words):
    judge = judge_of(solve)
    failure = judge.ask(Trial(generic_problem(Family(), *shape, seed=7)))
    assert failure.is_wrong_answer
    found = (d for d in Diagnoser(judge, Family()).candidates([failure]) if d.cure(failure))
    if words:
        assert words in next(found).text
    else:
        assert {diagnosis.kind for diagnosis in found} <= {"misses-features"}
