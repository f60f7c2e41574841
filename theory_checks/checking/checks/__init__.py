"""The checks beside optimality on plain calls. Each is one subclass of `Check`, listed here."""

from theory_checks.checking.checks import arrays, estimators, extras, folds, gaps, grids, sequences

CHECKS = {
    check.id: check
    for check in (
        arrays.FortranOrder(),
        sequences.RefilledArray(),
        sequences.Refit(),
        sequences.WarmStart(),
        estimators.SetParams(),
        estimators.Attributes(),
        estimators.Predict(),
        gaps.DualityGap(),
        grids.OwnGrid(),
        grids.OwnPath(),
        folds.Folds(),
        arrays.Float32(),
        arrays.ReadOnly(),
        arrays.Integer(),
        arrays.Sparse(),
        extras.Path(),
        extras.ExactZeros(),
        extras.SampleWeight(),
        extras.WeightedArrays(),
        extras.Weights(),
        extras.InfiniteWeights(),
    )
}
"""In the order in which they run."""
