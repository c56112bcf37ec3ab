"""The executor node: it carries out one errand."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from visualization_msgs.msg import Marker

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import Errand, Rules, check_saved_plan
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.mapping_file import load_mapping, mapping_beside, standing_still
from trust_planner.interop.plan_files import read_plan
from trust_planner.people.messages import person_id
from trust_planner.ros.executor.cmd_vel import Base
from trust_planner.ros.executor.markers import ErrandMarkers, labels
from trust_planner.ros.executor.motions import MotionRunner
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.planner import RosPlannerConnection
from trust_planner.ros.executor.reporter import RosReporter
from trust_planner.ros.executor.watchers import Watchers
from trust_planner.ros.parameters import read_parameters
from trust_planner.ros.runtime import AbsentError, NodeRuntime, StoppedError, node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario


def run(
    scenario_file: str,
    ros_arguments: Sequence[str],
    turtle: Callable[[Mapping], Base],
    walls: Callable[[Mapping], Iterable[Marker]],
) -> None:
    """`turtle` and `walls` are the simulators' parts, which the executor knows nothing of."""
    with node_runtime("executor", ros_arguments) as runtime:
        options = read_parameters(runtime.node, ExecutorOptions)
        scenario = load_scenario(scenario_file)
        if options.driver == "none":
            mapping = standing_still(scenario)
        else:
            mapping = load_mapping(options.mapping or mapping_beside(scenario_file), scenario)
        rules, watchers = _rules(options, scenario), Watchers(runtime, options)
        audience = Audience(person_id(options.person), watchers.present)
        planner = RosPlannerConnection(runtime, options, scenario, audience)
        reporter = RosReporter(runtime, options.pause)
        base = turtle(mapping) if options.driver == "turtlesim" else Base()
        motions = MotionRunner(runtime, options, mapping, base)
        still = [*labels(scenario, mapping), *walls(mapping)]
        ErrandMarkers(runtime.node, mapping.frame, still, motions.pose)
        planner.delivery.wait_for_node()
        _wait_for_topics(runtime, options)
        motions.wait_until_ready()
        watchers.wait_for_first()
        errand = Errand(
            scenario=scenario,
            mapping=mapping,
            planner=planner,
            reporter=reporter,
            robot=motions,
            audience=audience,
            rules=rules,
        )
        failure = _failure_of(errand)
        planner.warn_of_lost_steps()
        reporter.flush()
        if options.stay:
            runtime.stop.wait()
        if failure:
            raise failure


def _failure_of(errand: Errand) -> TrustPlannerError | None:
    """Run it. Bad input is told from giving up by its class, as the exit status is."""
    try:
        errand.run()
    except StoppedError:
        errand.report("gave_up", "Gave up: the executor was stopped.")
    except TrustPlannerError as error:
        is_bad_input = isinstance(error, InputError) and not isinstance(error, AbsentError)
        return error if is_bad_input else NoPlanError(error)
    return None


def _rules(options: ExecutorOptions, scenario: Scenario) -> Rules:
    study = read_plan(options.study_plan) if options.study_plan else None
    if study is not None:
        check_saved_plan(scenario, study, options.study_plan)
    if options.goals and study is not None:
        raise InputError("a study plays its saved plan alone. Leave out goals or study_plan.")
    for goal in options.goals:
        scenario.changed(goal=goal)  # a mistake shows before the robot sets off
    caps = {"max_retries": options.max_retries, "max_replans": options.max_replans}
    return Rules(speak=options.speak, goals=options.goals, study=study, **caps)


def _wait_for_topics(runtime: NodeRuntime, options: ExecutorOptions) -> None:
    node, patience = runtime.node, options.patience
    runtime.expect("/clock, since use_sim_time is true", runtime.now, patience)
    for topic in map(node.resolve_topic_name, options.wait_for):
        runtime.expect(f"a publisher of {topic}", partial(node.count_publishers, topic), patience)
