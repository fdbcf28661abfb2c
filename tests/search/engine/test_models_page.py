"""docs/models.md says what the engine does."""

import re
from collections import defaultdict

import numpy as np
import pytest

from search.engine import METHODS, MODELS, Analyzer, Index, Searcher, System, worked
from search.engine.system import PSEUDO, THRESHOLD, methods_for
from tests.processes import ROOT

PAGE = (ROOT / "docs" / "models.md").read_text("utf-8").replace("−", "-")
RANKING = re.compile(r"^`(.+)` on \*(.+)\* ranks (.+)\.$", re.MULTILINE)
EXAMPLES = [part for part in re.split(r"\n#+ ", PAGE) if "**Example.**" in part]
JUDGMENTS = {"d1": 1, "d5": 1, "d2": 0, "d3": 0}


def parameter_rows():
    owners = defaultdict(list)
    for name, model in MODELS.items():
        for parameter in model.parameters:
            owners[parameter].append(f"`{name}`")
    for name, method in METHODS.items():
        if name != "blend":  # docs/effectiveness.md has its parameters
            by_model = {model: method.parameters(model) for model in method.models}
            for parameter in dict.fromkeys(sum(by_model.values(), ())):
                models = [model for model in by_model if parameter in by_model[model]]
                systems = [name] if models == list(by_model) else [f"{m} {name}" for m in models]
                owners[parameter] += (f"`{system}`" for system in systems)
    owners |= {PSEUDO: ["every method but `none`"], THRESHOLD: ["every system"]}
    return [
        f"| `{p.name}` | {', '.join(of)} | {str(p.default).lower()} | {p.allowed} | {p.help} |"
        for p, of in owners.items()
    ]


def figures(ranking):
    """Every number that the engine has for a ranking."""
    model = ranking.method.model
    yield from (node.value for id in ranking.ids for node in ranking.explain(id).walk())
    if model.name == "gvsm":
        minterms = worked.minterms(model.correlations)
        yield from np.ravel([minterms.factors, minterms.vectors])
    if ranking.method.label == "Rocchio":
        yield from worked.rocchio_parts(ranking).ravel()


def test_the_tables_follow_the_declarations():
    rows = [line for line in PAGE.partition("## Parameters")[2].splitlines() if line[:3] == "| `"]
    assert sorted(rows) == sorted(parameter_rows())
    for name, model in MODELS.items():
        listed = re.findall("`(.+?)`", re.search(rf"^\| `{name}`.*?\|(.*)", PAGE, re.MULTILINE)[1])
        assert (listed[0], set(listed)) == (model.default_feedback, set(methods_for(name)))


def test_every_model_and_method_has_an_example():
    worked_out = {name for system, *_ in RANKING.findall(PAGE) for name in system.split()}
    assert worked_out == {*MODELS, *METHODS} - {"blend"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split("`")[1])
def test_every_figure_of_an_example_is_the_engines(example):
    documents = re.findall(r"^    (d\d): (.*)", PAGE, re.MULTILINE)
    index, known = Index.build(documents, Analyzer(stemming=False)), set()
    for system, query, printed in RANKING.findall(example):
        ranking = Searcher(index, System.parse(system)).search(query, JUDGMENTS)
        assert ", ".join(f"{id} {score:z.3f}" for id, score in ranking) == printed
        known |= {f"{value:z.3f}" for value in figures(ranking)}
    assert set(re.findall(r"-?\d\.\d{3}", example)) <= known
