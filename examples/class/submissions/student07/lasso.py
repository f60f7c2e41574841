"""Not allowed: it hands the work to a library."""

from sklearn.linear_model import Lasso


def solve(X, y, lam):
    model = Lasso(alpha=lam / len(y)).fit(X, y)
    return model.coef_, model.intercept_
