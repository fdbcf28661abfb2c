import numpy as np
import pytest

from experiments.evaluation import Evaluation


@pytest.fixture
def scored():
    """Makes the evaluation of a system with the given AP on topics 0, 1, 2..."""
    return lambda values: Evaluation(
        tuple(map(str, range(len(values)))), {"AP": np.array(values, float)}
    )
