"""How the page writes numbers. assets/scripts/runtime/text.js writes those that move in the same way."""


def percent(fraction: float, decimals: int = 1) -> str:
    return f"{100 * fraction:.{decimals}f}%"


def number(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def less(fraction: float, other: float) -> float:
    """The difference of two percentages as they are shown, so that the reader's own subtraction agrees."""
    return round(float(percent(fraction)[:-1]) - float(percent(other)[:-1]), 1) / 100
