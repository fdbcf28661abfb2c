"""Why a document has its score: a tree with the score at the root."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Explanation:
    value: float
    description: str
    children: tuple["Explanation", ...] = ()
    operator: str = ""  # "sum" or "product" if that is how the children give the value
    term: str = ""  # the term whose share of the score this is

    def as_dict(self) -> dict[str, Any]:
        return {
            "value": float(self.value),
            "description": self.description,
            "children": [child.as_dict() for child in self.children],
        }

    def lines(self, depth: int = 0) -> list[str]:
        own = f"{'  ' * depth}{self.value:.6g}  {self.description}"
        return [own, *(line for child in self.children for line in child.lines(depth + 1))]


def fact(value: float, description: str, *inputs: Explanation) -> Explanation:
    return Explanation(float(value), description, inputs)


def sum_of(description: str, *parts: Explanation, term: str = "") -> Explanation:
    return Explanation(math.fsum(part.value for part in parts), description, parts, "sum", term)


def product_of(description: str, *parts: Explanation, term: str = "") -> Explanation:
    return Explanation(math.prod(part.value for part in parts), description, parts, "product", term)
