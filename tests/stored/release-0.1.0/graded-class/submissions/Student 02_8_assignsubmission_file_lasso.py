def solve(X, y, lam):
    return 0 * X[0]
