import pytest
from shared_files import EXAMPLES

from trust_planner import Planner, load_scenario
from trust_planner.reports.plan_steps import learning_along


def test_the_report_counts_the_words_in_what_is_learned():
    planner = Planner(load_scenario(EXAMPLES / "rescue"))
    optimal, active = (planner.plan(strategy=name) for name in ("optimal", "active"))
    assert (
        optimal.knows["avoids_heat"]
        < 0.5
        < learning_along(optimal, planner)[-1].knows["avoids_heat"]
    )
    assert learning_along(active, planner)[-1].knows["crosses_short_passages"] > 0.95
    first = learning_along(planner.plan(max_statements=2), planner)[0]
    assert first.knows == pytest.approx(planner.scenario.prior.knows)
