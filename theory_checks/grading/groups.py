"""The groups that an assignment gives marks for."""

from theory_checks.checking.checks import CHECKS
from theory_checks.instances.coursework import RECIPES
from theory_checks.judging.check import PLAIN

_GRADED_CHECKS = {
    id: check
    for id, check in CHECKS.items()
    # An assignment has no words for a path or a start vector, and sets its own options.
    if not (check.call.is_path or check.call.reuses == "answer" or check.option)
    if not check.needs  # what a solver offers is found only by `check`
    if check.call.layout in ("C", "F")  # the key `sparse` is for sparse matrices
}
INSTANCE_GROUPS = {
    **{name: (recipes, PLAIN) for name, recipes in RECIPES.items()},
    **{id: (RECIPES["basic"][:2], check) for id, check in _GRADED_CHECKS.items()},
}
"""How each group's instances are drawn, and how the solver is called and judged on them."""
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
    **{id: check.how or id.replace("-", " ") for id, check in _GRADED_CHECKS.items()},
    "soft_threshold": "the soft-thresholding helper",
    "objective": "the helper that computes the objective",
    "lambda_max": "the helper that computes the least lambda at which w = 0",
}
