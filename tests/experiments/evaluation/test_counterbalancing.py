from collections import Counter
from itertools import pairwise

import pytest

from experiments.evaluation.counterbalancing import sequences, williams


def is_even(counts, kinds):
    return len(counts) == kinds and len(set(counts.values())) == 1


@pytest.mark.parametrize("size", range(2, 10))
def test_a_williams_square_balances_places_and_neighbours(size):
    rows = williams(size)
    assert len(rows) == size * (1 + size % 2)
    assert all(sorted(row) == list(range(size)) for row in rows)
    assert is_even(Counter(cell for row in rows for cell in enumerate(row)), size**2)
    assert is_even(Counter(pair for row in rows for pair in pairwise(row)), size * (size - 1))


@pytest.mark.parametrize(("conditions", "topics"), [(1, 1), (2, 4), (3, 6), (3, 3)])
@pytest.mark.parametrize("within", [True, False])
def test_each_condition_meets_each_topic_in_each_place_equally_often(conditions, topics, within):
    rows = sequences(conditions, topics, within)
    cells = Counter(cell for row in rows for cell in enumerate(row))
    assert is_even(cells, conditions * topics**2)
    assert {len({cell.condition for cell in row}) for row in rows} == {conditions if within else 1}
