"""The chances of k and of k - 1 heads when unequal coins are tossed: the subset hinge's arithmetic.

Coins with odds o_j have the chances e_i(o) / prod(1 + o_j) of i heads, where e_i is the i-th elementary
symmetric polynomial. The polynomials overflow, and the chances do not.
"""

import math
from functools import reduce
from itertools import accumulate
from operator import mul

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from losses.class_axis import count, in_blocks, is_unrolled, stack, stored, total

# At these log odds a coin is certain to any precision, and its odds are still finite.
_CERTAIN = 50
# The most factors that one pass over memory multiplies.
_WIDEST_PASS = 12


def log_ratio(log_odds: Array, k: int) -> tuple[Array, Array]:
    """log(e_k / e_{k-1}) of the odds, and its slope in each of the log odds. The k-th largest must be 0."""
    return (_coin_by_coin if is_unrolled(log_odds) else _around_the_circle)(log_odds, k)


def _coin_by_coin(log_odds: Array, k: int) -> tuple[Array, Array]:
    """For a few coins: the chance of every number of heads, updated after each toss."""
    is_likely = log_odds > 0
    long_odds = jnp.exp(jnp.where(is_likely, -log_odds, log_odds))
    heads: list[Array | float] = [1]
    for coin in jnp.where(is_likely, 1, long_odds) / (1 + long_odds):
        pairs = zip([*heads, 0], [0, *heads], strict=True)
        heads = [same + coin * (one_fewer - same) for same, one_fewer in pairs]

    def slope(heads: list) -> Array:
        """P(this coin is heads | k heads) - P(it is heads | k - 1 heads), from the chances of 0 to k heads.

        The chance A_i of i heads, this coin among them, is odds (heads[i - 1] - A_{i-1}). That damps
        rounding errors for odds up to 1, so for a likely coin the caller counts tails instead.
        """
        joint = reduce(lambda joint, chance: long_odds * (chance - joint), heads[:-2], 0.0)
        return long_odds * (heads[-2] - joint) / heads[-1] - joint / heads[-2]

    slopes = jnp.where(is_likely, slope(heads[k - 1 :][::-1]), slope(heads[: k + 1]))
    return jnp.log(heads[k] / heads[k - 1]), slopes


def _around_the_circle(log_odds: Array, k: int) -> tuple[Array, Array]:
    """For many coins, in a time that does not grow with k.

    With chances p_j, P(i heads) is the coefficient of z^i in the product of the 1 + p_j (z - 1). So it is
    the mean of that product times z^-i around the unit circle, which a few points give.
    """
    odds = stored(jnp.exp(jnp.minimum(log_odds, _CERTAIN)))
    radices = _radices(count(odds))
    rows = in_blocks(odds.swapaxes(0, -1), math.prod(radices), filler=0)[0]
    c = _centre(lax.stop_gradient(rows), k)  # dividing all odds by c divides the ratio by c
    is_likely = rows > c
    long_shots = stored(jnp.where(is_likely, -c, rows) / (rows + c))  # p, or p - 1 for a likely coin
    angles = _angles(lax.stop_gradient(jnp.abs(long_shots)), count(odds))
    step = stored(lax.complex(-2 * jnp.sin(angles / 2) ** 2, jnp.sin(angles)))  # z - 1
    # The product leaves out a z for each likely coin.
    turn = jnp.exp(1j * angles[0] * (total(is_likely.astype(rows.dtype)) - k))
    at_k = stored(_product(long_shots, step, radices) * stack(list(accumulate([turn] * len(step), mul))))
    at_one_fewer = at_k * (1 + step)
    # Each point stands for its mirror image too. z = 1 has none, and there the product is 1.
    chance, chance_of_one_fewer = 0.5 + total(at_k.real), 0.5 + total(at_one_fewer.real)

    # In one coin's log odds, the product's slope is the product times p (1 - p) (z - 1) / (1 + p (z - 1)).
    weight = at_k * (1 / chance) - at_one_fewer * (1 / chance_of_one_fewer)
    chord = -2 * step.real  # |z - 1|^2
    fractions = zip(*stored(((weight * step).real, weight.real * chord, chord)), strict=True)
    scale = 1 / (odds + c)
    heads, tails = odds * scale, c * scale
    slopes = heads * tails * sum((a + b * heads) / (1 - d * (heads * tails)) for a, b, d in fractions)
    return jnp.log(c * chance / chance_of_one_fewer), slopes


def _centre(odds: Array, k: int) -> Array:
    """A divisor of the odds at which about k - 1/2 heads are expected, so that both chances are large."""

    def bisect(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        c, factor = state
        too_many = total(odds / (odds + c)) > k - 0.5
        return jnp.where(too_many, c * factor, c / factor), jnp.sqrt(factor)

    start = jnp.ones_like(odds[0]), jnp.sqrt(jnp.asarray(2 * len(odds), odds.dtype))
    # An error e in log c costs a factor of about exp(k e^2 / 2), so the steps needed grow with log sqrt(k).
    return lax.fori_loop(0, 4 + k.bit_length() // 2, bisect, start)[0]


def _angles(chances: Array, coins: int) -> Array:
    """Evenly spaced points on the upper half of the circle, along the first axis.

    n points around the circle confuse i heads with i + n, which is too rare to matter while the variance
    v of the count is small. As v grows, the product, at most exp(-v (1 - cos angle)), vanishes away from
    z = 1, and the points close up on the arc that is left.
    """
    digits = -math.log(jnp.finfo(chances.dtype).eps)
    # Enough at the worst v, digits / 2, where the points still span the circle: 9 of them in float32.
    points = math.ceil(min(digits * 0.56, coins / 2))
    shares = np.arange(1, points + 1).reshape(-1, *[1] * (chances.ndim - 1)) / (points + 0.5)
    if coins / 4 <= digits / 2:  # then v is never large enough
        return jnp.asarray(math.pi * shares, chances.dtype)
    variance = total(chances * (1 - chances))
    return jnp.arccos(jnp.maximum(1 - digits / variance, -1)) * shares.astype(chances.dtype)


def _product(long_shots: Array, step: Array, radices: list[int]) -> Array:
    """The product of the 1 + p (z - 1), with the z taken out of each likely coin's z (1 + (1 - p) (1/z - 1)).

    That keeps the phase small, and so its rounding error. XLA's own product is scalar code, so here slices
    are multiplied as vectors, a radix of them in each pass over memory.
    """

    def multiply(less_one: list[Array]) -> Array:
        # Each factor is kept less 1, so that thousands of tiny chances are not lost to rounding.
        if len(less_one) == 1:
            return less_one[0]
        first, second = multiply(less_one[::2]), multiply(less_one[1::2])
        return first + second + first * second

    slices = jnp.split(long_shots[:, None], radices[0])
    factors = stored(multiply([lax.complex(jnp.abs(p) * step.real, p * step.imag) for p in slices]))
    for radix in radices[1:]:
        factors = stored(multiply(jnp.split(factors, radix)))
    return 1 + factors[0]


def _radices(coins: int) -> list[int]:
    """As few small numbers as it takes for a product of at least this, and not much more."""
    radices: list[int] = []
    for left in range(math.ceil(math.log(coins, _WIDEST_PASS)), 0, -1):
        radices.append(math.ceil((coins / math.prod(radices)) ** (1 / left)))
    return radices
