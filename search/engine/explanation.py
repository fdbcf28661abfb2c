"""Why a document has its score: a tree with the score at the root.

Values are read from the code that ranks. A node's formula only says how a reader gets the same
value from its children, and the tests hold every formula to that.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

COMBINE: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "norm": lambda values: math.hypot(*values),
}


@dataclass(frozen=True)
class Explanation:
    value: float
    description: str
    children: tuple["Explanation", ...] = ()
    # "sum", "norm", or an expression in the children's symbols, such as "log(N / n)"
    formula: str = ""
    symbol: str = ""
    term: str = ""  # the term that this is about; the description is then its word
    query_term: int = -1  # set on a weight that is read from the final query

    def as_dict(self) -> dict[str, Any]:
        labels = {name: getattr(self, name) for name in ("symbol", "formula", "term")}
        return {
            "value": float(self.value),
            "description": self.description,
            **{name: label for name, label in labels.items() if label},
            "children": [child.as_dict() for child in self.children],
        }

    def lines(self, depth: int = 0) -> list[str]:
        working = " = ".join(filter(None, (self.symbol, self.formula)))
        own = f"{'  ' * depth}{self.value:.6g}  {self.description}"
        own += f" ({working})" if working else ""
        return [own, *(line for child in self.children for line in child.lines(depth + 1))]

    def walk(self) -> Iterator["Explanation"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def shares(self) -> list[tuple["Explanation", float]]:
        """The terms and other signals behind a score, each with its part. The parts add up."""
        if self.term or not self.formula:
            return [(self, self.value)]
        if self.formula == "sum":
            return [share for child in self.children for share in child.shares()]
        numerator = self.children[0]  # of a cosine
        scale = self.value / numerator.value if numerator.value else 0
        return [(node, part * scale) for node, part in numerator.shares()]

    def with_origins(self, origins: Mapping[int, "Explanation"]) -> "Explanation":
        """With the working of each query weight, unless the searcher's edits replaced it."""
        origin = origins.get(self.query_term)
        if origin and math.isclose(origin.value, self.value, rel_tol=1e-6, abs_tol=1e-12):
            return replace(origin, symbol=self.symbol, query_term=self.query_term)
        return replace(self, children=tuple(child.with_origins(origins) for child in self.children))


def fact(value: float, description: str) -> Explanation:
    return Explanation(float(value), description)


def figure(
    symbol: str, value: float, description: str, formula: str = "", *inputs: Explanation
) -> Explanation:
    return Explanation(float(value) or 0.0, description, inputs, formula, symbol)  # never -0.0


def query_weight(value: float, term: int, symbol: str = "w_q") -> Explanation:
    return replace(figure(symbol, value, "weight in the query"), query_term=int(term))


def sum_of(description: str, *parts: Explanation, symbol: str = "") -> Explanation:
    return _combined("sum", description, parts, symbol)


def norm_of(description: str, *parts: Explanation, symbol: str = "") -> Explanation:
    return _combined("norm", description, parts, symbol)


def largest(parts: Sequence[Explanation], count: int, formula: str) -> list[Explanation]:
    """The parts of a sum or a norm, largest first, with those past `count` taken as one."""
    ordered = sorted(parts, key=lambda part: -abs(part.value))
    if len(ordered) <= count + 1:
        return ordered
    rest = COMBINE[formula]([part.value for part in ordered[count:]])
    return [*ordered[:count], fact(rest, "the other terms")]


def _combined(
    formula: str, description: str, parts: tuple[Explanation, ...], symbol: str
) -> Explanation:
    value = COMBINE[formula]([part.value for part in parts])
    return Explanation(value, description, parts, formula, symbol)
