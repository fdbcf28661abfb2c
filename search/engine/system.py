"""A system: a ranking model, a feedback method and their parameters."""

import math
from collections.abc import Iterable
from typing import Any, Self

from search.engine.derived import Derived
from search.engine.feedback import METHODS
from search.engine.models import MODELS
from search.engine.parameters import Parameter, Settings
from search.errors import Refusal

DEFAULT_MODEL = "bm25"
PSEUDO = Parameter("pseudo", 0, "Take this many top documents as relevant instead of asking")
THRESHOLD = Parameter("threshold", None, "List only scores above this", -math.inf, math.inf)


class System:
    """A validated value with every default filled in. `System(**system.as_dict())` equals it."""

    def __init__(
        self, model: str | None = None, feedback: str | None = None, **parameters: object
    ) -> None:
        self.model = DEFAULT_MODEL if model is None else model
        if self.model not in MODELS:
            raise Refusal(f"Unknown model “{model}”. Choose from {', '.join(MODELS)}.")
        self.feedback = MODELS[self.model].default_feedback if feedback is None else feedback
        if self.feedback not in (fitting := methods_for(self.model)):
            raise Refusal(
                f"The model {self.model} has no feedback method “{feedback}”. "
                f"Choose from {', '.join(fitting)}."
            )
        declared = {each.name: each for each in parameters_of(self.model, self.feedback)}
        if unknown := sorted(parameters.keys() - declared.keys()):
            raise Refusal(
                f"{self.model} with {self.feedback} has no parameter “{unknown[0]}”. "
                f"It has {', '.join(declared)}."
            )
        self.settings: Settings = {
            name: parameter.clean(parameters[name]) if name in parameters else parameter.default
            for name, parameter in declared.items()
        }

    @classmethod
    def parse(cls, text: str) -> Self:
        """From 'MODEL [FEEDBACK] [NAME=VALUE]...', which is also how a system prints."""
        names = [word for word in text.split() if "=" not in word]
        if not 1 <= len(names) <= 2:
            raise Refusal(f"Write a system as MODEL FEEDBACK [NAME=VALUE]..., not “{text}”.")
        return cls(*names, **assignments(word for word in text.split() if "=" in word))

    def as_dict(self) -> dict[str, Any]:
        return {"model": self.model, "feedback": self.feedback, **self.settings}

    def needs(self) -> list[Derived]:
        """The costly data that this system ranks with."""
        return MODELS[self.model].needs(self.settings) + METHODS[self.feedback].needs(self.settings)

    def __str__(self) -> str:
        changed = (
            f"{parameter.name}={str(value).lower()}"
            for parameter in parameters_of(self.model, self.feedback)
            if (value := self.settings[parameter.name]) != parameter.default
        )
        return " ".join([self.model, self.feedback, *changed])

    def __repr__(self) -> str:
        return f"System.parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, System) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().items()))


def methods_for(model: str) -> list[str]:
    return [name for name, method in METHODS.items() if model in method.models]


def parameters_of(model: str, feedback: str) -> tuple[Parameter, ...]:
    pseudo = () if feedback == "none" else (PSEUDO,)
    return (*MODELS[model].parameters, *METHODS[feedback].parameters(model), *pseudo, THRESHOLD)


def assignments(words: Iterable[str]) -> dict[str, str]:
    """Parameters from words like NAME=VALUE."""
    values = {}
    for word in words:
        name, equals, values[name] = word.partition("=")
        if not equals or name in ("model", "feedback", "self"):
            raise Refusal(f"Write a parameter as NAME=VALUE, not “{word}”.")
    return values
