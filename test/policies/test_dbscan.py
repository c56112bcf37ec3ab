import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.policies.dbscan import dbscan, distinct_rows


@pytest.mark.parametrize("min_samples", [1, 5])
@pytest.mark.parametrize("seed", range(30))
def test_labels_equal_scikit_learns(seed, min_samples):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([1, 3, 40, 400, 1500]))
    width = int(rng.integers(1, 7))
    centres = rng.random((8, width)) * rng.choice([0.5, 2, 6])
    spread = rng.choice([1e-9, 0.01, 0.05, 0.2], (count, 1))
    rows = centres[rng.integers(8, size=count)] + spread * rng.standard_normal((count, width))
    rows = rows[rng.integers(count, size=count)]  # with repeats
    expected = DBSCAN(eps=0.1, min_samples=min_samples).fit_predict(rows)
    assert dbscan(rows, 0.1, min_samples, Deadline()).tolist() == expected.tolist()


def test_distinct_rows_keep_the_order_of_first_appearance():
    first, which = distinct_rows(np.array([[2, 1], [1, 2], [2, 1], [0, 0]]))
    assert (first.tolist(), which.tolist()) == ([0, 1, 3], [0, 1, 0, 2])


def test_it_stops_at_the_time_limit():
    with pytest.raises(BudgetError, match="clustering"):
        dbscan(np.random.default_rng(0).random((50, 3)), 0.1, 5, Deadline(-1))
