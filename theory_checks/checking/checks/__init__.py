"""The checks beside optimality on plain calls. Each is one subclass of `Check`, listed here."""

from theory_checks.checking.checks import arrays, extras, sequences

CHECKS = {
    check.id: check
    for check in (
        arrays.FortranOrder(),
        sequences.RefilledArray(),
        sequences.Refit(),
        sequences.WarmStart(),
        arrays.Float32(),
        arrays.ReadOnly(),
        arrays.Integer(),
        arrays.Sparse(),
        extras.Path(),
        extras.ExactZeros(),
        extras.SampleWeight(),
        extras.Weights(),
        extras.InfiniteWeights(),
    )
}
"""In the order in which they run."""
