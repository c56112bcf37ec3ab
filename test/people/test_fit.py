"""`fit`, on simulated people."""

import json

import pytest
from recovery import PRIORS, SETTINGS, simulate
from scenario_kit import changed_example
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.belief.learning import answer_chances
from trust_planner.belief.mind import Mind
from trust_planner.cli.main import main
from trust_planner.people.fading import replay
from trust_planner.people.fitting import tracks
from trust_planner.people.store import Store

OFFICE = EXAMPLES / "office"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """On these people, an optimiser that stalls at a bound ends far from the truth."""
    path = tmp_path_factory.mktemp("fit") / "people.sqlite"
    simulate(path, tp.load_scenario(OFFICE), 160, seed=4)
    return path


def test_it_recovers_what_people_were_given(store, capsys):
    assert main(["fit", str(OFFICE), "--store", str(store), "--json"]) == 0
    fit = json.loads(capsys.readouterr().out)
    assert fit["fitted"]
    assert fit["held_out_log_loss"] < fit["log_loss_before"]
    assert fit["priors"] == pytest.approx(PRIORS, abs=0.15)
    assert {name: fit["settings"][name] for name in SETTINGS} == pytest.approx(SETTINGS, abs=0.15)
    assert all(
        low <= fit["priors"][it] <= high for it, (low, high) in fit["prior_intervals"].items()
    )
    assert "half_life" not in fit["setting_intervals"]


def test_what_it_prints_can_be_pasted(store, capsys, tmp_path):
    main(["fit", str(OFFICE), "--store", str(store)])
    pasted = ("settings:\n", capsys.readouterr().out)
    scenario = tp.load_scenario(changed_example(tmp_path, "office", "scenario.yaml", pasted))
    assert scenario.prior.knows == pytest.approx(PRIORS, abs=0.15)
    again = tp.fit_scenario(scenario, store)
    assert not again.fitted
    assert "does no better" in again.message


def test_too_little_evidence_keeps_the_scenarios_values(tmp_path):
    scenario = tp.load_scenario(OFFICE)
    for count in (0, 2):
        simulate(path := tmp_path / f"{count}.sqlite", scenario, count, seed=0)
        fit = tp.fit_scenario(scenario, path)
        assert "Too little evidence" in fit.message
        assert (fit.priors, fit.settings["adoption"]) == (scenario.prior.knows, 0.5)
        assert (fit.people, fit.held_out_log_loss) == (count, None)


IDLE = "  idle{}: {{description: x, prior: 0.3, unaware: [{{add_fact: (hall kitchen kitchen)}}]}}\n"


@pytest.mark.parametrize("idle_features", [0, 5])
def test_its_replay_is_the_stores_own(idle_features, tmp_path):
    """With more features than a track follows, it is exact while the steps bear on few of them."""
    features = "features:\n" + "".join(map(IDLE.format, range(idle_features)))
    path = changed_example(tmp_path, "office", "scenario.yaml", ("features:\n", features))
    scenario = tp.load_scenario(path, settings={"proof": 0.5, "noise": 0.1, "half_life": 5})
    rules = scenario.learning
    planner = tp.Planner(scenario)
    with tp.People(tmp_path / "people.sqlite") as people:
        people.feedback("a", "told", scenario, feature="has_badge", stamp=1.7e9)
        people.feedback("a", "knows", scenario, feature="has_badge", answer=True, stamp=1.701e9)
        plan = planner.plan()
        plan_id = people.watch("a", planner, plan)
        for feature in reversed(scenario.prior.features):
            people.feedback("a", "knows", scenario, feature=feature, answer=True)
        if not idle_features:  # such feedback spreads weight over all models, whatever the track
            people.feedback("a", "expected", plan_id=plan_id, step=3, action=plan.actions[2])
    with Store(tmp_path / "people.sqlite") as opened, opened.reading():
        events = list(opened.log.events("a", scenario.domain_name))
    wanted = []
    for event, before, _ in replay(events, Mind()):
        belief = before.belief(scenario.prior)
        if event.kind == "knows":
            wanted.append(answer_chances(belief.knows[event.feature], 2, 2 * rules.slip))
        elif event.kind == "expected":
            wanted.append(answer_chances(belief.mean(event.likelihood), event.choices, rules.slip))
    replayed = tracks.tracks_of([events], scenario.prior.features)
    assert len(replayed.features) == 1 + (len(scenario.features) > tracks.MOST_TOGETHER)
    found = replayed.chances(scenario.prior, rules.rates, rules.slip, rules.half_life)
    assert found.tolist() == pytest.approx(wanted, abs=1e-9)
