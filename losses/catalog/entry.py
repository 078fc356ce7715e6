"""What the catalogue knows of a loss."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from jax import Array

_bound = cache(partial)


@dataclass(frozen=True)
class Loss:
    """An entry states its facts. One that it leaves out is unknown, and nothing is assumed of it."""

    key: str  # in links and on the command line
    name: str  # for display only; any "{k}" in it is filled in
    function: Callable[..., Array]
    takes_k: bool = True
    smoothing: float = 0
    convex: bool | None = None  # for every k
    convex_at_k_1: bool = False
    smooth: bool | None = None  # whether the gradient is continuous, for every k
    calibrated: bool | None = None  # whether it is top-k calibrated, for every k and number of classes
    is_own: bool = False  # a user's, which another process's catalogue lacks
    imports: str = ""  # Python lines that define `function_name`, for code that the page hands out

    # Words for the table of losses.
    formula: str = ""  # LaTeX
    lets_go: str = ""
    source: str = ""
    at_k_1: str = ""
    other_name: str = ""
    smooth_note: str = ""
    calibration_note: str = ""  # on whose word, or what little is known

    def __post_init__(self) -> None:
        if not self.imports:
            module = self.function.__module__
            module = "losses" if module.startswith("losses.") else module
            object.__setattr__(self, "imports", f"from {module} import {self.function_name}")

    @property
    def function_name(self) -> str:
        return getattr(self.function, "__name__", self.key)

    def label(self, k: int | str = "k") -> str:
        """The name, fit for the middle of a sentence."""
        return self.name.replace("{k}", str(k))

    def is_convex(self, k: int) -> bool:
        """Whether it is known to be convex at this k."""
        return bool(self.convex) or (k == 1 and self.convex_at_k_1)

    def options(self, k: int) -> dict[str, float]:
        """The keyword arguments that make `function` this loss."""
        options: dict[str, float] = {"k": k} if self.takes_k else {}
        if self.smoothing:
            options["smoothing"] = self.smoothing
        return options

    def bind(self, k: int) -> Callable[..., Array]:
        """The loss as a function of scores and labels: always the same object, so `jit` compiles it once."""
        return _bound(self.function, **self.options(k))

    def call(self, k: int) -> str:
        """The same, as Python source that follows `imports`."""
        options = "".join(f", {name}={value}" for name, value in self.options(k).items())
        return f"{self.function_name}(scores, labels{options})"
