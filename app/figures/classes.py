"""How the three classes are drawn. Each name is also a colour of the theme."""

from losses.experiments import CLASS_NAMES

__all__ = ["BLUE", "CLASS_MARKERS", "CLASS_NAMES", "GREEN", "ORANGE"]

CLASS_MARKERS = ("circle", "square", "triangle")
BLUE, ORANGE, GREEN = range(3)
