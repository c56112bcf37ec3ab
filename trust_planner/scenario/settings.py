"""The settings of a scenario, and their ranges."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from trust_planner.errors import InputError, suggest

# name: (lowest, highest, the brackets of that interval)
RANGES = {
    "tolerance": (1, math.inf, "[)"),
    "rationality": (0, math.inf, "[)"),
    "cost_weight": (0, math.inf, "[)"),
    "adoption": (0, 1, "[]"),
    "openness": (0, 1, "[]"),
    "noise": (0, 1, "[)"),
    "proof": (0, 1, "[)"),
    "max_cost_ratio": (1, math.inf, "[)"),
    "slip": (0, 0.5, "()"),
    "telling_cost": (0, math.inf, "[)"),
    "sentence_price": (0, math.inf, "[)"),
    "detour_price": (0, math.inf, "[)"),
    "sentences_at_once": (1, math.inf, "[)"),
    "half_life": (0, math.inf, "()"),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None stands for a default that follows the problem's costs, or for no limit."""

    tolerance: float = 1.1
    rationality: float | None = None
    cost_weight: float | None = None
    adoption: float = 0.5
    openness: float = 0.0
    noise: float = 0.0
    proof: float = 0.0
    max_cost_ratio: float | None = None
    slip: float = 0.05
    telling_cost: float = 0.02
    sentence_price: float = 0.2
    detour_price: float = 10.0
    sentences_at_once: int = field(default=2, repr=False)  # `Scenario.key` says why not
    half_life: float | None = 90.0

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """Return these settings with some replaced. Numbers may come as text."""
        return replace(self, **{name: _checked(name, value) for name, value in values.items()})


def _checked(name: str, value: Any) -> Any:
    if name not in RANGES:
        raise InputError(f"unknown setting '{name}'. {suggest(name, RANGES)}")
    if name == "half_life" and str(value).lower() in ("none", "null", "never"):
        return None
    low, high, brackets = RANGES[name]
    opening, closing = tuple(brackets)
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    at_open_end = (number == low and opening == "(") or (number == high and closing == ")")
    if isinstance(value, bool) or at_open_end or not low <= number <= high:
        raise InputError(
            f"the setting '{name}' must be a number in {opening}{low}, {high}{closing}, "
            f"not {value!r}."
        )
    if name == "sentences_at_once":
        if not number.is_integer():
            raise InputError(f"the setting '{name}' must be a whole number, not {value!r}.")
        return int(number)
    return number
