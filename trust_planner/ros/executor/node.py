"""The executor node: it carries out one errand."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from visualization_msgs.msg import Marker

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import Errand, Rules, check_saved_plan
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.mapping_file import load_mapping, mapping_beside, standing_still
from trust_planner.execution.progress import Progress
from trust_planner.interop.plan_files import read_plan
from trust_planner.ros.executor.cmd_vel import Base
from trust_planner.ros.executor.markers import ErrandMarkers, labels
from trust_planner.ros.executor.motions import MotionRunner
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.planner import RosErrandIO
from trust_planner.ros.parameters import read_parameters
from trust_planner.ros.runtime import NodeRuntime, StoppedError, node_runtime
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
        rules, io = _rules(options, scenario), RosErrandIO(runtime, options, scenario.name)
        base = turtle(mapping) if options.driver == "turtlesim" else Base()
        motions = MotionRunner(runtime, options, mapping, base)
        still = [*labels(scenario, mapping), *walls(mapping)]
        ErrandMarkers(runtime.node, mapping.frame, still, motions.pose)
        _wait_for_the_others(runtime, options, io)
        motions.wait_until_ready()
        failure = None
        try:
            Errand(scenario, mapping, io, motions.perform, rules).run()
        except StoppedError:
            io.report(Progress(kind="gave_up", text="Gave up: the executor was stopped."))
        except TrustPlannerError as error:
            failure = error if isinstance(error, InputError) else NoPlanError(error)
        io.flush()
        if options.stay:
            runtime.stop.wait()
        if failure:
            raise failure


def _rules(options: ExecutorOptions, scenario: Scenario) -> Rules:
    study = read_plan(options.study_plan) if options.study_plan else None
    if study is not None:
        check_saved_plan(scenario, study, options.study_plan)
    caps = {"max_retries": options.max_retries, "max_replans": options.max_replans}
    return Rules(speak=options.speak, study=study, **caps)


def _wait_for_the_others(runtime: NodeRuntime, options: ExecutorOptions, io: RosErrandIO) -> None:
    node, patience = runtime.node, options.patience
    runtime.expect(f"the node {options.planner}", io.client.is_ready, patience)
    runtime.expect("/clock, since use_sim_time is true", runtime.now, patience)
    for topic in map(node.resolve_topic_name, options.wait_for):
        runtime.expect(f"a publisher of {topic}", partial(node.count_publishers, topic), patience)
