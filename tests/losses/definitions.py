"""The classification losses in plain float64 NumPy, one example at a time, and a way to run the real ones."""

from functools import cache, partial

import jax
import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import logsumexp

import losses

# For programs that run once on a few rows. It spares LLVM's optimiser, which takes most of a compile.
quick_jit = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})


def with_gradient(function):
    """The function's values, and the gradient of their sum in its first argument."""

    def value_and_gradient(inputs, labels):
        values, pull_back = jax.vjp(lambda inputs: function(inputs, labels), inputs)
        return values, pull_back(jax.numpy.ones_like(values))[0]

    return value_and_gradient


@cache
def _compiled(name, **options):
    return jax.jit(with_gradient(partial(getattr(losses, name), **options)))


def run(name, scores, labels, **options):
    """Values and score gradients of the named loss, jitted, in float32."""
    results = _compiled(name, **options)(np.asarray(scores, np.float32), np.asarray(labels))
    return [np.asarray(result, float) for result in results]


def expected(name, scores, labels, **options):
    rows = zip(np.asarray(scores, float), labels, strict=True)
    return np.array([globals()[name](np.sort(np.delete(f, y) - f[y])[::-1], **options) for f, y in rows])


def softmax_cross_entropy(a):
    return logsumexp([0, *a])


def truncated_top_k_entropy(a, k):
    return softmax_cross_entropy(a[k - 1 :])


def top_k_entropy(a, k):
    for u in range(k):
        t = logsumexp(a[u:]) - np.log(k - u)
        if a[u] <= t:
            return np.logaddexp(0, np.log(k) + (a[:u].sum() + (k - u) * t) / k)


def top_k_subset_hinge(a, k, temperature=1):
    log_sigma = np.array([0] + [-np.inf] * k)
    for x in a / (k * temperature):
        log_sigma[1:] = np.logaddexp(log_sigma[1:], log_sigma[:-1] + x)
    if log_sigma[k] == -np.inf:
        return 0
    return temperature * np.logaddexp(0, 1 / temperature + log_sigma[k] - log_sigma[k - 1])


def calibrated_top_k_hinge(a, k):
    return max(0, 1 + np.sort([0, *a])[::-1][k])


def multiclass_hinge(a, smoothing=0):
    return top_k_hinge_alpha(a, 1, smoothing)


def top_k_hinge_beta(a, k, smoothing=0):
    b = np.maximum(1 + a, 0)
    if not smoothing:
        return b[:k].mean()
    z = np.minimum(b / smoothing, 1 / k)
    return _best_with_total(b, k, smoothing, 1) if z.sum() > 1 + 1e-12 else z @ (b - smoothing / 2 * z)


def top_k_hinge_alpha(a, k, smoothing=0):
    plain = max(0, 1 + a[:k].mean())
    if not smoothing or not plain:
        return plain
    # The best value for each total is concave in it, so a bounded search finds the maximum.
    b, high = 1 + a[np.isfinite(a)], min(1, k * plain / smoothing * len(a))
    best_at_end = _best_with_total(b, k, smoothing, high)
    found = minimize_scalar(
        lambda s: -_best_with_total(b, k, smoothing, s), bounds=(0, high), options={"xatol": 1e-7 * high}
    )
    return max(best_at_end, -found.fun)


def _best_with_total(b, k, smoothing, total):
    """max <b, z> - smoothing/2 |z|^2 with sum z = total and 0 <= z <= total / k, by its Lagrange dual."""

    def z(price):
        return np.clip((b - b[k - 1]) / smoothing - price, 0, total / k)

    price = brentq(lambda price: z(price).sum() - total * (1 - 1e-13), -2 * total, 0, xtol=1e-16)
    return z(price) @ (b - smoothing / 2 * z(price))
