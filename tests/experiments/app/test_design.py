import json

import pytest

from experiments.design import Design, Entry
from experiments.evaluation import SimulatedSearcher
from search.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "sweep"),
    [
        ("terms=10,20,50", {"terms": (10, 20, 50)}),
        ("terms = 10, 20, 20, beta=0.5, 1", {"terms": (10, 20), "beta": (0.5, 1.0)}),
        ("beta=0,5; 0,75", {"beta": (0.5, 0.75)}),
        ("b=0.1:0.4:0.1", {"b": (0.1, 0.2, 0.3, 0.4)}),
        ("terms=5,10:35:10", {"terms": (5, 10, 20, 30)}),
        ("chain=true,false threshold=none,0.5", {"chain": (True, False), "threshold": (None, 0.5)}),
        ("terms=7", {}),
    ],
)
def test_a_sweep_is_read_as_people_type_it_and_prints_as_it_reads(typed, sweep):
    entry = Entry.parse(f"bm25 rocchio {typed}")
    assert dict(entry.sweep) == sweep
    assert Entry.parse(str(entry)) == entry


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("beta=0,5", "could be part of a number"),
        ("beta=0,5, 0,75", "could be part of a number"),
        ("terms=1,000", "could be part of a number"),
        ("terms=10,many", "terms must be a whole number"),
        ("terms=", "terms must be a whole number"),
        ("terms=10 20", "Write a system as"),
        ("colour=1,2", "no parameter “colour”"),
        ("terms=50:10:10", "upwards"),
        ("terms=1:5:0", "upwards"),
        ("b=0:1:0.000000001", "up to 500 systems"),
        ("terms=1:100:1 k1=1:100:1", "up to 500 systems"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cause(typed, cause):
    with pytest.raises(Refusal, match=cause):
        Entry.parse(f"bm25 rocchio {typed}")


def test_the_baseline_keeps_the_first_models_parameters_and_no_system_runs_twice():
    design = Design.of(["bm25 rm3 k1=2 terms=5,7", "bm25 rm3 k1=2 terms=5", "bm25 none k1=2"])
    assert list(map(str, design.systems)) == [
        "bm25 none k1=2.0",
        "bm25 rm3 k1=2.0 terms=5",
        "bm25 rm3 k1=2.0 terms=7",
    ]
    assert len(design.compared) == 3
    assert Design.from_dict(json.loads(json.dumps(design.as_dict(), sort_keys=True))) == design


def test_a_setting_is_spelt_with_its_swept_values_even_if_they_are_defaults():
    entry = Entry.parse("bm25 rm3 b=0.5 terms=10,50")
    assert entry.spelt(entry.settings[1]) == "bm25 rm3 b=0.5 terms=50"


def test_what_could_not_be_measured_is_refused():
    with pytest.raises(Refusal, match="R@2000 is out of reach"):
        Design.of(["bm25"], measures="AP R@2000")
    with pytest.raises(Refusal, match="seed must be"):
        Design.of(["bm25"], SimulatedSearcher(seed=-1))


@pytest.mark.parametrize("values", [(1, 2, 3), (0, 1, 2, 4), (8, 4, 2)])
def test_whole_numbers_in_order_are_a_sweep_even_where_decimals_are_allowed(values):
    entry = Entry.parse(f"vsm rocchio beta={','.join(map(str, values))}")
    assert entry.sweep == (("beta", values),)
