"""What an experiment compares, and how: a validated value that is stored with every default."""

import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from itertools import product
from typing import Any, Self

from experiments.evaluation import DEFAULT_MEASURES, Protocol, SimulatedSearcher, parse_measures
from experiments.evaluation.protocols import DEPTH
from search.engine import System
from search.engine.parameters import Parameter
from search.engine.system import assignments, parameters_of
from search.errors import Refusal

MOST_SYSTEMS = 500  # each setting of a sweep is one
MOST_MEASURES = 20
MOST_SEED = 2**32 - 1
TOO_MANY = f"An experiment takes up to {MOST_SYSTEMS} systems, counting each setting of a sweep."

_RANGE = re.compile(":".join([r"(-?\d{0,9}\.?\d{1,9})"] * 3))


@dataclass(frozen=True)
class Entry:
    """A system, or a sweep: that system under every combination of some parameters' values."""

    system: System
    sweep: tuple[tuple[str, tuple[Any, ...]], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """As `System.parse`, but a parameter may have several values: `terms=10,20,50`."""
        words = re.sub(r" ?([=,;:]) ?", r"\1", " ".join(text.split()))
        words = re.sub(r"[,;](?=\w+=)", " ", words)  # a comma between parameters
        given = assignments(word for word in words.split() if "=" in word)
        names = [word for word in words.split() if "=" not in word]
        plain = System.parse(" ".join(names) if 1 <= len(names) <= 2 else text)
        declared = {each.name: each for each in parameters_of(plain.model, plain.feedback)}
        values = {
            name: _values(declared[name], typed) if name in declared else (typed,)
            for name, typed in given.items()
        }
        if math.prod(map(len, values.values())) > MOST_SYSTEMS:
            raise Refusal(TOO_MANY)
        fixed = {name: each[0] for name, each in values.items() if len(each) == 1}
        sweep = tuple((name, each) for name, each in values.items() if len(each) > 1)
        return cls(System(plain.model, plain.feedback, **fixed), sweep)

    @property
    def swept(self) -> list[str]:
        return [name for name, _ in self.sweep]

    @cached_property
    def settings(self) -> list[System]:
        return [
            System(**self.system.as_dict() | dict(zip(self.swept, values, strict=True)))
            for values in product(*(values for _, values in self.sweep))
        ]

    @property
    def name(self) -> str:
        return (
            f"{self.system}, {' and '.join(self.swept)} tuned" if self.sweep else str(self.system)
        )

    def spelt(self, setting: System) -> str:
        """One of the settings with all its swept values, even those that are defaults."""
        swept = (f"{name}={typed(setting.settings[name])}" for name in self.swept)
        return " ".join([str(self.system), *swept])

    @property
    def sweep_text(self) -> str:
        return " ".join(f"{name}={','.join(map(typed, values))}" for name, values in self.sweep)

    def __str__(self) -> str:
        return f"{self.system} {self.sweep_text}".strip()


def typed(value: object) -> str:
    """A parameter's value as one would type it."""
    return str(value).lower()


def _values(parameter: Parameter, text: str) -> tuple[Any, ...]:
    if _comma_may_be_in_a_number(parameter, text):
        raise Refusal(
            f"In “{parameter.name}={text}”, a comma could be part of a number. Write numbers like "
            f"0.5 or 1000, or separate them with semicolons: {text.replace(',', ';')}."
        )
    listed: list[object] = []
    for item in text.strip(",;").split(";" if ";" in text else ","):
        if match := _RANGE.fullmatch(item):
            first, last, step = map(Decimal, match.groups())
            if step <= 0 or last < first:
                raise Refusal(f"Write a range upwards, as FIRST:LAST:STEP, not “{item}”.")
            count = int((last - first) / step) + 1
            listed += (first + step * at for at in range(min(count, MOST_SYSTEMS + 1)))
        else:
            listed.append(item)
        if len(listed) > MOST_SYSTEMS:
            raise Refusal(TOO_MANY)
    return tuple(dict.fromkeys(map(parameter.clean, listed)))


def _comma_may_be_in_a_number(parameter: Parameter, text: str) -> bool:
    """As in `1,000`, `0,5` or `0,5,0,75`. Three or more that only rise or only fall are a list."""
    if parameter.type not in (int, float) or not re.fullmatch(r"-?\d+(,-?\d+)+", text):
        return False
    if re.search(r",0\d", text):
        return True
    numbers = list(map(float, text.split(",")))
    is_list = len(numbers) > 2 and sorted(set(numbers)) in (numbers, numbers[::-1])
    return parameter.type is float and not is_list


class Baseline(StrEnum):
    NO_FEEDBACK = "no-feedback"
    FIRST = "first"
    RUN = "run"

    @property
    def label(self) -> str:
        return {
            "no-feedback": "The first system without feedback",
            "first": "The first system",
            "run": "The first uploaded run",
        }[self]


@dataclass(frozen=True)
class Design:
    entries: tuple[Entry, ...]
    searcher: SimulatedSearcher
    protocol: Protocol
    measures: tuple[str, ...]  # the first chooses among a sweep's settings
    baseline: Baseline

    @classmethod
    def of(
        cls,
        systems: Iterable[str],
        searcher: SimulatedSearcher | None = None,
        protocol: str = Protocol.RESIDUAL,
        measures: str | Iterable[str] = DEFAULT_MEASURES,
        baseline: str = Baseline.NO_FEEDBACK,
    ) -> Self:
        """From what someone typed. Whatever is wrong with it is refused here."""
        entries: dict[Entry, int] = {}
        for entry in map(Entry.parse, systems):
            entries[entry] = len(entry.settings)
            if sum(entries.values()) > MOST_SYSTEMS:
                raise Refusal(TOO_MANY)
        parsed, searcher = parse_measures(measures), searcher or SimulatedSearcher()
        if len(parsed) > MOST_MEASURES:
            raise Refusal(f"An experiment takes up to {MOST_MEASURES} measures.")
        if deep := [each for each in parsed if DEPTH < each.at < math.inf]:
            raise Refusal(f"Rankings are measured to rank {DEPTH:,}, so {deep[0]} is out of reach.")
        if not 0 <= searcher.seed <= MOST_SEED:
            raise Refusal(f"seed must be a whole number from 0 to {MOST_SEED:,}.")
        against = Baseline(baseline) if entries else Baseline.RUN
        return cls(tuple(entries), searcher, Protocol(protocol), tuple(map(str, parsed)), against)

    def as_dict(self) -> dict[str, Any]:
        return {
            "entries": [{"system": e.system.as_dict(), "sweep": e.sweep} for e in self.entries],
            "searcher": asdict(self.searcher),
            "protocol": self.protocol.value,
            "measures": self.measures,
            "baseline": self.baseline.value,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(
            tuple(
                Entry(System(**each["system"]), tuple((n, tuple(v)) for n, v in each["sweep"]))
                for each in stored["entries"]
            ),
            SimulatedSearcher(**stored["searcher"]),
            Protocol(stored["protocol"]),
            tuple(stored["measures"]),
            Baseline(stored["baseline"]),
        )

    @cached_property
    def compared(self) -> list[Entry]:
        """The entries, after the first one's model without feedback if that is the baseline."""
        if self.baseline is not Baseline.NO_FEEDBACK:
            return list(self.entries)
        first = self.entries[0].system
        kept = {each.name: first.settings[each.name] for each in parameters_of(first.model, "none")}
        return list(dict.fromkeys([Entry(System(first.model, "none", **kept)), *self.entries]))

    @cached_property
    def systems(self) -> list[System]:
        """Those to simulate, each once."""
        return list(dict.fromkeys(system for entry in self.compared for system in entry.settings))

    @property
    def rounds(self) -> int:
        return self.searcher.rounds if self.entries else 0

    @property
    def measured_under(self) -> Protocol:
        """With no judgments fed back, there is nothing to remove or to freeze."""
        return self.protocol if self.rounds else Protocol.WHOLE
