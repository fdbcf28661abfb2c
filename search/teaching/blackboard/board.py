"""What is written on a blackboard: plain text by name, as its form sends it and a link keeps it."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from search import formats
from search.engine import Analyzer, Index, Searcher, System
from search.engine.matrix import Vector
from search.engine.models.weighting import TfIdf
from search.engine.system import methods_for, parameters_of
from search.engine.worked import GivenWeights
from search.errors import Refusal
from search.teaching.blackboard import reading

MAX_CHARACTERS = 6000
MAX_DOCUMENTS = 20
MAX_TERMS = 150
STEPS = ("normalize", "lowercase", "stop", "stemming", "fold_accents")
VARIANTS = ("tf", "idf", "normalization", "factors", "smoothing")
FACTORS = ("alpha", "beta", "gamma")
BLANK = {
    "mode": "text",
    "language": "en",
    "method": "rocchio",
    "top": "2",
    **dict.fromkeys(("documents", "weights", "query", "stopwords", "x", "y"), ""),
    **dict.fromkeys(STEPS + VARIANTS + FACTORS, ""),
}
VECTOR_METHODS = [name for name in methods_for("vsm") if name != "none"]
JUDGMENT = "judge:"  # and a document's name


class Board:
    def __init__(self, sent: Mapping[str, object]) -> None:
        kept = (name for name in sent if name in BLANK or name.startswith(JUDGMENT))
        self.fields = BLANK | {name: formats.clean(str(sent[name])) for name in kept if sent[name]}
        if self.fields["method"] not in VECTOR_METHODS:
            self.fields["method"] = BLANK["method"]
        self.opened = str(sent.get("opened", "")).split()  # the ranked documents being read
        self.has_weights = self.fields["mode"] == "weights"
        self.length = sum(
            len(text) + len(name) * (name not in BLANK) for name, text in self.fields.items()
        )
        self.is_too_long = self.length > MAX_CHARACTERS

    @cached_property
    def analyzer(self) -> Analyzer:
        """Typed terms are terms already: they are neither stopped nor stemmed."""
        on = {step: bool(self.fields[step]) for step in STEPS}
        stopped = on.pop("stop") and not self.has_weights
        on["stemming"] &= not self.has_weights
        stopwords = re.findall(r"[^\s,;]+", self.fields["stopwords"]) if stopped else ()
        return Analyzer(self.fields["language"], stopwords=stopwords, pairs=0, phrases=(), **on)

    @cached_property
    def texts(self) -> dict[str, str]:
        return {} if self.has_weights else reading.documents(self.fields["documents"])

    @cached_property
    def index(self) -> Index:
        _check(self.length, MAX_CHARACTERS, _("characters"))
        index = (
            self._given() if self.has_weights else Index.build(self.texts.items(), self.analyzer)
        )
        _check(len(index), MAX_DOCUMENTS, _("documents"))
        _check(len(index.terms), MAX_TERMS, _("terms"))
        return index

    @property
    def query(self) -> str:
        weights = (
            reading.query_weights(self.fields["query"], self.analyzer) if self.has_weights else {}
        )
        return " ".join(weights) or self.fields["query"]

    @property
    def marks(self) -> dict[str, str]:
        """The judgments as sent, by their field's name."""
        return {name: mark for name, mark in self.fields.items() if name.startswith(JUDGMENT)}

    @property
    def judgments(self) -> dict[str, int]:
        marks = {id: self.fields.get(JUDGMENT + id) for id in self.index.ids}
        return {id: int(mark == "1") for id, mark in marks.items() if mark}

    def system(self, model: str, feedback: str, **more: object) -> System:
        """With the board's variants, as far as they are this system's."""
        declared = {parameter.name for parameter in parameters_of(model, feedback)}
        chosen = {name: self.fields[name] for name in VARIANTS + FACTORS if name in declared}
        if feedback != "rocchio":  # Ide's methods have no factors
            chosen = {name: value for name, value in chosen.items() if name not in FACTORS}
        return System(model, feedback, **{k: v for k, v in chosen.items() if v.strip()} | more)

    def searcher(self, model: str, feedback: str, **more: object) -> Searcher:
        if self.has_weights and model != "bim":
            more |= {"tf": "raw", "idf": "none"}
        return Searcher(self.index, self.system(model, feedback, **more))

    def _given(self) -> Index:
        """A query of plain words is weighed by the chosen tf and idf."""
        ids, weights = reading.inverted_file(self.fields["weights"], self.analyzer)
        index = GivenWeights.of(self.analyzer, ids, weights)
        if given := reading.query_weights(self.fields["query"], self.analyzer):
            terms = index.terms.find(list(given))
            index.query = Vector(terms, np.array(list(given.values()))).where(terms >= 0)
        else:
            settings = self.system("vsm", "none").settings
            index.query = TfIdf(index, settings["tf"], settings["idf"]).of_query(
                index.count(self.query)
            )
        return index


def _check(count: int, limit: int, things: str) -> None:
    if count > limit:
        message = _("Too many %(things)s: a blackboard holds %(limit)d, and this has %(count)d.")
        raise Refusal(message % {"things": things, "limit": limit, "count": count})
