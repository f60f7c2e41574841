"""Proximal gradient for each penalty and option: right, and with planted faults."""

import numpy as np

FAULTS = {}


def fault(says="", **options):
    def register(solve):
        FAULTS[solve.__name__] = says, options
        return solve

    return register


def soft(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def fista(X, y, prox, ridge=0.0):
    gram, target = X.T @ X / len(y) + ridge * np.eye(X.shape[1]), X.T @ y / len(y)
    step = 1 / (np.linalg.norm(gram, 2) or 1.0)
    w = ahead = np.zeros_like(target)
    since = 0
    for _ in range(20_000):
        new = prox(ahead - step * (gram @ ahead - target), step)
        if np.abs(new - ahead).max() <= 1e-9 * np.abs(new).max():
            break
        since = 0 if np.vdot(ahead - new, new - w) > 0 else since + 1
        w, ahead = new, new + since / (since + 3) * (new - w)
    return new


def shrink_groups(v, groups, thresholds):
    v = v.copy()
    for group, threshold in zip(groups, thresholds, strict=True):
        v[group] *= max(0, 1 - threshold / (np.linalg.norm(v[group]) or 1))
    return v


def subtrees(parents):
    """Each node with its descendants, children before parents."""
    below = [[node] for node in range(len(parents))]
    for node, above in enumerate(parents):
        while above >= 0:
            below[above].append(node)
            above = parents[above]
    return sorted(below, key=len)


def group_lasso(X, y, lam, groups, weights=None):
    weights = np.ones(len(groups)) if weights is None else weights
    return fista(X, y, lambda v, step: shrink_groups(v, groups, step * lam * weights))


def tree_lasso(X, y, lam, parents):
    return group_lasso(X, y, lam, subtrees(parents))


def smooth(v, threshold):
    """Total-variation denoising, as bounded least squares on its dual."""
    from scipy.optimize import lsq_linear

    if len(v) < 2 or not threshold:
        return v
    jumps = np.diff(np.eye(len(v)), axis=0).T * threshold
    size = np.abs(v).max() or 1.0
    return v - jumps @ lsq_linear(jumps / size, v / size, (-1, 1), "bvls", tol=1e-14).x


def fused_lasso(X, y, lam, sparsity, smoothness):
    return fista(X, y, lambda v, t: soft(smooth(v, t * lam * smoothness), t * lam * sparsity))


def multitask(X, y, lam):
    return fista(X, y, lambda v, t: shrink_groups(v, range(len(v)), [t * lam] * len(v)))


def nonnegative(X, y, lam, positive=True):
    return fista(X, y, lambda v, step: np.maximum(v - step * lam, 0))


def elastic_net(X, y, alpha, l1_ratio=0.5):
    return fista(X, y, lambda v, step: soft(v, step * alpha * l1_ratio), alpha * (1 - l1_ratio))


def lasso(X, y, lam):
    return fista(X, y, lambda v, step: soft(v, step * lam))


@fault("entry by entry")
def groups_entry_by_entry(X, y, lam, groups):
    return lasso(X, y, lam)


@fault("ignores the weights", option="weights")
def group_weights_ignored(X, y, lam, groups, weights=None):
    return group_lasso(X, y, lam, groups)


@fault()
def tree_parents_first(X, y, lam, parents):
    return group_lasso(X, y, lam, subtrees(parents)[::-1])


@fault()
def fused_thresholds_first(X, y, lam, sparsity, smoothness):
    return fista(X, y, lambda v, t: smooth(soft(v, t * lam * sparsity), t * lam * smoothness))


@fault(penalty="intervals")
def intervals_one_pass(X, y, lam):
    d = X.shape[1]
    ends = [list(range(j + 1)) for j in range(d)] + [list(range(j, d)) for j in range(1, d)]
    return group_lasso(X, y, lam, ends)


@fault("ignores sample_weight")
def sample_weights_ignored(X, y, lam, sample_weight):
    return lasso(X, y, lam)


@fault()
def sample_weights_squared(X, y, lam, sample_weight):
    share = sample_weight / sample_weight.mean()
    return lasso(X * share[:, None], y * share, lam)


@fault("ignores the weights")
def feature_weights_ignored(X, y, lam, weights):
    return lasso(X, y, lam)


@fault("a zero weight")
def zero_weight_drops_the_feature(X, y, lam, weights):
    return fista(X * (weights > 0), y, lambda v, step: soft(v, step * lam * weights))


@fault("ignores the sign constraint", option="positive")
def positivity_ignored(X, y, lam, positive=True):
    return lasso(X, y, lam)


@fault(option="positive")
def clipped_afterwards(X, y, lam, positive=True):
    return np.maximum(lasso(X, y, lam), 0)


@fault("misscaled, by the factor 2")
def ridge_doubled(X, y, lam, ridge):
    return fista(X, y, lambda v, step: soft(v, step * lam), 2 * ridge)


@fault("misscaled, by the factor 1/N", params={"l1_ratio": 0.5})
def ridge_over_n(X, y, alpha, l1_ratio=0.5):
    ridge = alpha * (1 - l1_ratio) / len(y)
    return fista(X, y, lambda v, step: soft(v, step * alpha * l1_ratio), ridge)


@fault("entry by entry", option="responses")
def responses_one_by_one(X, y, lam):
    return lasso(X, y, lam)
