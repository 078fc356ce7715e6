"""How a parameter is written as text and read back. Links and the browser both speak this text."""

from typing import Any

import numpy as np
import param

from losses.catalog import CATALOG
from losses.experiments.settings import LINK_DECIMALS


class Numbers(param.Parameter):
    """Nested tuples of bounded numbers, of the same shape as the default, kept to three decimals."""

    __slots__ = ("bounds",)

    def __init__(self, default: Any = None, *, bounds: tuple[float, float], **options: Any) -> None:
        self.bounds = bounds
        super().__init__(default=as_tuples(default), **options)

    def _validate_value(self, value: Any, allow_None: bool) -> None:
        low, high = self.bounds
        numbers = np.asarray(value)
        if numbers.shape != np.shape(self.default) or not ((numbers >= low) & (numbers <= high)).all():
            raise ValueError(f"{self.name} must be {allowed(self)}")


class LossKey(param.Parameter):
    """A choice among the catalogue's losses, which a user may add to after this is declared."""

    @property
    def objects(self) -> list[str]:
        return list(CATALOG)

    def _validate_value(self, value: Any, allow_None: bool) -> None:
        if value not in CATALOG:
            raise ValueError(f"{self.name} must be {allowed(self)}")


class Place(param.Selector):
    """A choice among the page's sections and figures, which are too many to list in a note."""


def as_tuples(numbers: Any) -> Any:
    """An array as a `Numbers` value."""
    if isinstance(numbers, list) or (not isinstance(numbers, float) and np.ndim(numbers)):
        return tuple(map(as_tuples, numbers))
    return round(float(numbers), LINK_DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def to_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple):
        return ",".join(map(to_text, value))
    if isinstance(value, bool):
        return str(int(value))
    return str(value).removesuffix(".0")


def from_text(field: Any, text: str) -> Any:
    """The value that `text` stands for. Raises ValueError if the field does not allow it."""
    if isinstance(field, param.Selector | LossKey | param.Boolean):
        choices = {to_text(choice): choice for choice in getattr(field, "objects", (False, True))}
        if text not in choices:
            raise ValueError(text)
        return choices[text]
    if not text and field.allow_None:
        return None
    if isinstance(field, Numbers):
        numbers = [_within(field.bounds, round(float(part), LINK_DECIMALS)) for part in text.split(",")]
        return as_tuples(np.reshape(numbers, np.shape(field.default)).tolist())
    return _within(field.bounds, int(text) if isinstance(field, param.Integer) else float(text))


def _within(bounds: tuple[float, float], number: float) -> float:
    if not bounds[0] <= number <= bounds[1]:  # NaN fails this too
        raise ValueError(number)
    return number


def allowed(field: Any) -> str:
    """What a field takes, in words."""
    if isinstance(field, param.Boolean):
        return "0 or 1"
    if isinstance(field, Place):
        return "the id of a section or a figure"
    if isinstance(field, param.Selector | LossKey):
        return "one of " + ", ".join(filter(None, map(to_text, field.objects)))
    low, high = map(to_text, field.bounds)
    if isinstance(field, Numbers):
        return f"{np.size(field.default)} numbers from {low} to {high}, with commas between them"
    return f"a {'whole ' if isinstance(field, param.Integer) else ''}number from {low} to {high}"
