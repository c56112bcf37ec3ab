"""The hospital's shift, with the node and the executor each killed in the middle of it."""

from collections import Counter
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="the simulations need ROS 2")

from patience import soon
from ros.demo.trials import watching

from trust_planner import load_scenario
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.people.export import history
from trust_planner.people.store import existing_store
from trust_planner.ros.processes import running
from trust_planner.simulation.demo_spec import DemoSpec, commands_of, scenario_file
from trust_planner.simulation.shift import load_shift, shift_beside


def test_every_errand_is_done_and_no_event_is_lost(tmp_path):
    scenario = load_scenario(file := scenario_file("hospital"))
    mapping = load_mapping(mapping_beside(file), scenario)
    shift = load_shift(shift_beside(file), scenario, mapping)
    store = tmp_path / "people.sqlite"
    parts = {"block": shift.block, "pace": shift.pace, "staff": list(shift.staff)}
    executor = {"speed": shift.speed, "wait_for": ["person/thoughts", "watching"]}
    commands = commands_of(
        DemoSpec(scenario=file, store=store, executor=executor, **parts).nodes(), "/ward"
    )

    def all_run():
        return all(process.poll() is None for process in nodes.values())

    def restart(name):
        nodes[name].kill()
        nodes[name].wait()
        nodes.update(stack.enter_context(running({name: commands[name]}, tmp_path)))

    def lost():
        """The moves that staff saw, the words that they heard and the news, less the store's."""
        events = Counter()
        for it in watch.seen.reports:
            told = [*it.told, it.news_name] if it.kind == "failed" else it.told
            is_a_move = it.kind == "done" and scenario.site.is_move(it.action)
            seen = [f"{it.plan_id}/{it.step}"] * is_a_move
            events.update((who, what) for who in it.people for what in [*seen, *told])
        assert events.total() > 50
        with existing_store(store) as held, held.reading():
            for who in [*shift.staff, *scenario.site.posts]:
                own = (it.event for it in history(held, who, "hospital"))
                kept = (it for it in own if it.kind in ("watched", "told"))
                events.subtract((who, it.feature or it.id) for it in kept)
        return {key: count for key, count in events.items() if count}

    with ExitStack() as stack:
        stack.callback(lambda: print(*(it.read_text()[-5000:] for it in tmp_path.glob("*.log"))))
        nodes = dict(stack.enter_context(running(commands, tmp_path)))
        watch = stack.enter_context(watching("/ward", is_running=all_run))
        watch.until(lambda: len(watch.moments("done")) >= 14)  # as the node works on what is seen
        restart("trust_planner")
        watch.until(lambda: watch.moments("failed") and len(watch.moments("started")) >= 19)
        trail = len(watch.seen.trail)
        watch.until(lambda: len(watch.seen.trail) > trail + 40)  # on its way round the shut door
        restart("executor")
        watch.finished()
        soon(lambda: not lost())
        assert not lost()
    assert "4 of 4 errands" in watch.moments("finished")[0].text
    assert len(watch.moments("ready")) == 2
    assert len(watch.moments("failed")) == 1  # it has remembered the door
    done = [it.action for it in watch.moments("done")]
    assert "(recharge dock)" in done
    assert sum(it.startswith("(hand-over") for it in done) == 3
    assert mapping.places["dock"].distance(watch.seen.trail[-1]) < 0.2
    assert not [log for log in tmp_path.glob("*.log") if "Traceback" in log.read_text()]
