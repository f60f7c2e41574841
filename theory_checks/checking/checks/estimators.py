"""Checks of what an estimator has beside `fit`: its attributes, `predict` and `set_params`."""

import numpy as np

from theory_checks.judging.check import Account, Answer, Check
from theory_checks.numerics.arrays import Array
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import abridged
from theory_checks.solvers.messages import Call, Fact

PREDICTION_ERROR = 1e-6
"""Of the sum of the sizes of a prediction's terms, so that single precision passes."""


class SetParams(Check):
    id, count, needs, edition = "set-params", 24, frozenset({"set-params"}), 3
    call, how = Call(is_set_later=True), "its parameters set after construction"


class Attributes(Check):
    id, count = "attributes", 60
    needs, judges_optimum, edition = frozenset({"attributes"}), False, 3
    call = Call(reads="attributes")

    def audit(self, account: Account) -> Certificate:
        if flaw := _flaw_of_attributes(account.answers[0].problem, account.reported):
            return Certificate(Verdict.VIOLATED, flaw, excess=1.0, breach=Breach.ATTRIBUTE)
        return Certificate(Verdict.HOLDS, "its attributes have the shapes of scikit-learn's")


def _flaw_of_attributes(problem: Problem, reported: dict[Fact, Array]) -> str:
    if (shape := reported["coefficients"].shape) != problem.w_shape[::-1]:
        return f"coef_ has the shape {shape}, and not {problem.w_shape[::-1]}"
    if (b := reported.get("intercept")) is not None:
        if not problem.intercept and b.any():
            return f"intercept_ is {abridged(b)}, though it fits no intercept"
        if b.ndim > 1 or b.size not in (1, problem.y[0].size):
            return f"intercept_ has the shape {b.shape}, and not {problem.y.shape[1:]}"
    if (count := reported.get("columns")) is not None and count.tolist() != problem.d:
        return f"n_features_in_ is {abridged(count)}, but X has {problem.d} columns"
    if (count := reported.get("iterations")) is not None and not _are_counts(count):
        return f"n_iter_ is {abridged(count)}, which is no count"
    return ""


def _are_counts(values: Array) -> bool:
    return bool(((values >= 0) & (values % 1 == 0)).all())


class Predict(Check):
    id, count = "predict", 40
    needs, judges_optimum, edition = frozenset({"predict"}), False, 3
    call = Call(reads="predictions")

    def unseen(self, problem: Problem) -> Array:
        """New rows, in a number that is neither N nor d. One is zero, and so shows b alone."""
        shape = problem.n + problem.d + 1, problem.d
        rows = np.rint(3 * np.sin(np.arange(shape[0] * shape[1]) ** 2.0)).reshape(shape)
        rows[-1] = 0.0
        return np.asarray(rows)

    def audit(self, account: Account) -> Certificate:
        answer = account.answers[0]
        if not np.isfinite(answer.w).all():
            return Certificate(Verdict.VACUOUS, "its answer is not finite")
        rows = self.unseen(answer.problem)
        asked: list[tuple[Fact, str, Array]] = [
            ("predictions", f"{len(rows)} new rows", rows),
            ("one-prediction", "one new row", rows[:1]),
            ("sparse-predictions", f"a sparse matrix of {len(rows)} new rows", rows),
        ]
        for fact, what, X in asked:
            if (
                fact in account.reported
                and (
                    wrong := _mispredicted(
                        answer, X, account.reported[fact], f"predict, on {what},"
                    )
                )
                is not None
            ):
                return wrong
        return Certificate(Verdict.HOLDS, "its predictions are Xw + b")


def _mispredicted(answer: Answer, X: Array, got: Array, call: str) -> Certificate | None:
    b = 0.0 if answer.b is None else answer.b
    right = X @ answer.w + b
    if got.shape != right.shape:
        reason = f"{call} returns the shape {got.shape}, and not {right.shape}"
        return Certificate(Verdict.VIOLATED, reason, excess=1.0, breach=Breach.ATTRIBUTE)
    slack = PREDICTION_ERROR * float((np.abs(X) @ np.abs(answer.w) + np.abs(b)).max())
    errors = np.nan_to_num(np.abs(got - right), nan=np.inf).reshape(len(X), -1).max(axis=1)
    if errors[row := int(errors.argmax())] <= slack:
        return None
    reason = (
        f"{call} gives {abridged(got[row])} for the row {abridged(X[row])}, "
        f"where its own w and b give {abridged(right[row])}"
    )
    sides = AtMost(float(errors[row]), 0.0, slack)
    return Certificate(Verdict.VIOLATED, reason, sides, 1.0, breach=Breach.PREDICTION)
