"""The named groups of instances, and how each instance is drawn."""

from typing import NamedTuple


class Recipe(NamedTuple):
    traits: tuple[str, ...] = ()
    """Of the design, the signal and the response, as `check` knows them."""
    ratios: tuple[float, ...] = (0.5, 0.2, 0.1)
    """lam / lam_max. A factor of 2 in lam hardly shows when lam is small."""
    y_scale: float = 1.0
    offset: float = 0.0
    """Added to y, if there is an intercept.

    At 5, FISTA overshoots b so far that a course's stopping rule can end it at a turn, still wrong.
    """
    is_wide: bool = False
    is_leading: bool = False
    """Whether the active features are the first ones."""
    has_loner: bool = False
    """Whether the last feature is the strongest, and uncorrelated with the others."""
    is_uncentred: bool = False
    """Whether each active column has a mean of 0.3 to 0.5, with the sign of its coefficient.

    Centred columns hide nearly every slip with the intercept. This much is fair to simple methods.
    """


RECIPES = {
    "basic": (
        Recipe(),
        Recipe(("ends-active",)),
        Recipe(ratios=(0.5, 0.2), is_uncentred=True),
        # Courses start their paths here. These come last: they earn no more than the others.
        Recipe(ratios=(1.0, 2.0), offset=2.0),
    ),
    # A first sweep then overshoots with one sign only, so a stopping test without abs() shows.
    "signs": tuple(
        Recipe(("neighbours-correlated", signal), is_leading=True)
        for signal in ("positive-signal", "negative-signal")
    ),
    "correlated": (
        Recipe(("neighbours-correlated",)),
        # The largest coefficient settles in one sweep, so a test that watches only it shows.
        Recipe(
            ("neighbours-correlated", "positive-signal"),
            (0.2, 0.1),
            is_leading=True,
            has_loner=True,
        ),
    ),
    "scales": (Recipe(("uneven-columns",)),),
    "intercept": (Recipe(offset=2.0, is_uncentred=True),),
    # These fail right solvers that stop as courses teach, so they count only if chosen.
    "uncentred": (Recipe(("uncentred",)),),
    "high-correlation": (Recipe(("strongly-correlated",)),),
    "wide": (Recipe(is_wide=True),),
    "bad-scaling": (Recipe(("very-uneven-columns",)),),
    "tiny-y": (Recipe(y_scale=1e-4),),
    "small-lambda": (Recipe(ratios=(0.03, 0.01, 0.003)),),
}

DEFAULT_WEIGHTS = {
    "loads": 5.0,
    "basic": 35.0,
    "signs": 20.0,
    "correlated": 20.0,
    "scales": 20.0,
    "intercept": 20.0,
}

MEANINGS = {
    "loads": "the function can be loaded",
    "basic": "independent features, and lambda up to where w = 0",
    "signs": "true coefficients all positive, or all negative",
    "correlated": "neighbouring features are correlated",
    "scales": "features of different sizes",
    "intercept": "y and the features are not zero on average",
    "uncentred": "features whose mean is not zero",
    "high-correlation": "strongly correlated features",
    "wide": "more features than rows",
    "bad-scaling": "features of very different sizes",
    "tiny-y": "very small y",
    "small-lambda": "very small lambda",
    "soft_threshold": "the soft-thresholding helper",
    "objective": "the helper that computes the objective",
    "lambda_max": "the helper that computes the least lambda at which w = 0",
}
