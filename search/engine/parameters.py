"""A parameter is declared once; forms, `--set`, study files and the docs all read that."""

import math
from dataclasses import dataclass
from typing import Any

from search.errors import Refusal

Settings = dict[str, Any]
SWITCH = {"true": True, "yes": True, "on": True, "1": True}
SWITCH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """Its type is its default's. A default of None makes it a number that may be left off."""

    name: str
    default: bool | int | float | str | None
    help: str
    low: float = 0
    high: float = 1000
    choices: tuple[str, ...] = ()

    @property
    def type(self) -> type:
        return float if self.default is None else type(self.default)

    @property
    def options(self) -> tuple[str, ...]:
        """What a form offers to choose from, if the value is not typed."""
        return ("false", "true") if self.type is bool else self.choices

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.type is bool:
            return "true or false"
        kind = "a whole number" if self.type is int else "a number"
        limits = "" if math.isinf(self.high) else f" from {self.low:.10g} to {self.high:.10g}"
        return kind + limits

    def clean(self, value: object) -> Any:
        """The value in this parameter's type, from a value or from what someone typed."""
        text = str(value).strip().lower()
        if self.default is None and text in ("", "none", "off"):
            return None
        if text in self.choices:
            return text
        if self.type is bool and text in SWITCH:
            return SWITCH[text]
        if self.type in (int, float):
            try:
                number = float(text.replace(",", ".") if self.type is float else text)
            except ValueError:
                number = math.nan
            in_range = math.isfinite(number) and self.low <= number <= self.high
            if in_range and self.type(number) == number:
                return self.type(number)
        raise Refusal(f"{self.name} must be {self.allowed}, not “{value}”.")
