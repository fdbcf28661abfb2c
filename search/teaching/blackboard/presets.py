"""The engine's worked examples, as blackboards."""

import json
from functools import cache
from importlib.resources import files

from django.utils.translation import gettext_lazy as _

from search.engine.analysis.languages import default_stopwords
from search.teaching.blackboard.board import JUDGMENT

TITLES = (  # of the cases in textbook.json, in order
    _("Vector model: sistemas de informação"),
    _("Vector model: título eleitor"),
    _("Probabilistic model: courses"),
    _("Probabilistic model: courses, refined from the top 4"),
    _("Probabilistic model: election"),
    _("Probabilistic model: election, refined from the top 5"),
    _("Probabilistic model: election, refined from the top 3"),
    _("Probabilistic model: election, the user names V"),
    _("GVSM: river bank"),
    _("GVSM: binary factors"),
    _("GVSM: plain W G q"),
    "Rocchio",
    "Ide regular",
    "Ide dec-hi",
)
TYPED_WEIGHTS = {
    "mode": "weights",
    "weights": "título: d1 0,125; d2 0,125; d3 0,0625\neleitor: d1 0,0625; d3 0,125; d4 0,125",
}
FIRST = "12"  # it has judgments, so every section has something to show


@cache
def presets() -> dict[str, tuple[object, dict[str, str]]]:
    """Each one's title and fields, by the name in its address."""
    textbook = json.loads(files("search.engine").joinpath("textbook.json").read_text("utf-8"))
    analysis = textbook["analysis"]
    common = dict.fromkeys(("normalize", "lowercase", "stop"), "on")
    common |= {"language": analysis["language"], "stopwords": " ".join(analysis["stopwords"])}
    made: dict[str, tuple[object, dict[str, str]]] = {}
    for number, (title, case) in enumerate(zip(TITLES, textbook["cases"], strict=True), 1):
        fields = common | case.get("parameters", {})
        fields["documents"] = "\n".join(f"{id}: {text}" for id, text in case["documents"].items())
        if case["query"].isascii():  # the cases in English, in which no word is stopped
            fields |= {"language": "en", "stopwords": " ".join(default_stopwords("en"))}
        fields |= {"query": case["query"], "top": str(case.get("pseudo", ""))}
        fields |= {"method": case.get("feedback", "")} if case["model"] == "vsm" else {}
        fields |= {JUDGMENT + id: "1" for id in case.get("relevant", [])}
        fields |= {JUDGMENT + id: "0" for id in case.get("nonrelevant", [])}
        made[str(number)] = (title, fields)
        if number == 2:
            made["weights"] = (
                _("Vector model: título eleitor, from typed weights"),
                fields | TYPED_WEIGHTS,
            )
    return made
