"""The executor node: it carries out its problem's errand, or those that it is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from visualization_msgs.msg import Marker

from trust_planner import msg
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import Errand, Rules, check_saved_plan
from trust_planner.execution.inbox import Inbox
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.mapping_file import load_mapping, mapping_beside, standing_still
from trust_planner.execution.memory import Memory
from trust_planner.execution.shift import work_shift
from trust_planner.execution.state_file import StateFile
from trust_planner.interop.plan_files import read_plan
from trust_planner.people.database import default_store
from trust_planner.people.messages import person_id
from trust_planner.ros import qos
from trust_planner.ros.executor.cmd_vel import Base
from trust_planner.ros.executor.inputs import ErrandServer, take_facts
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
    # PlanSys2 has a node `executor`. Our topics under that name are none of its own.
    with node_runtime("trust_executor", ros_arguments) as runtime:
        options = read_parameters(runtime.node, ExecutorOptions)
        scenario = load_scenario(scenario_file)
        if options.driver == "none":
            mapping = standing_still(scenario)
        else:
            mapping = load_mapping(options.mapping or mapping_beside(scenario_file), scenario)
        rules = _rules(options, scenario)
        watchers = Watchers(runtime, options)
        audience = Audience(person_id(options.person), watchers.present)
        file = _state_file(runtime, options, scenario)
        planner = _planner(runtime, options, scenario, audience)
        memory = Memory.at_start(scenario, mapping.building.start if mapping.building else "")
        inbox = Inbox(scenario, file)
        planner.save = file.save
        file.open(memory=memory, inbox=inbox, planner=planner)
        reporter = RosReporter(runtime, options.pause)
        if rules.study is None:
            take_facts(runtime.node, inbox, options, scenario)
        if options.take_errands:
            reporter.on_report = ErrandServer(runtime.node, inbox).give_feedback
        base = turtle(mapping) if options.driver == "turtlesim" else Base()
        motions = MotionRunner(runtime, options, mapping, base, file.save)
        still = [*labels(scenario, mapping), *walls(mapping)]
        ErrandMarkers(runtime.node, mapping.frame, still, motions.pose)
        planner.delivery.wait_for_node()
        _wait_for_topics(runtime, options)
        motions.wait_until_ready()
        watchers.wait_for_first()
        errand = Errand(
            memory=memory,
            file=file,
            inbox=inbox,
            clock=runtime,
            mapping=mapping,
            planner=planner,
            reporter=reporter,
            robot=motions,
            audience=audience,
            rules=rules,
        )
        runtime.on_wait = partial(errand.report, "waiting")
        if options.take_errands:
            work_shift(errand)  # until a signal
        failure = _failure_of(errand)
        planner.warn_of_lost_steps()
        reporter.flush()
        if options.stay:
            runtime.stop.wait()
        if failure:
            raise failure


def _state_file(runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario) -> StateFile:
    if not options.take_errands:
        return StateFile()
    usual = default_store(runtime.node.get_namespace()).with_name(f"executor-{scenario.name}.json")
    path = Path(options.state_file).expanduser() if options.state_file else usual
    runtime.log.info(f"{'Going on from' if path.exists() else 'Keeping the state in'} {path}")
    return StateFile(path, partial(runtime.log.error, throttle_duration_sec=60.0))


def _planner(
    runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario, audience: Audience
) -> RosPlannerConnection:
    plans = runtime.node.create_publisher(msg.Plan, "executor/plan", qos.LATCHED)

    def show(response: Any) -> None:
        plans.publish(response.plan)
        if response.message:  # which figures are estimates, or missing
            runtime.log.warning(response.message)

    speaks = options.speak and not options.study_plan
    planner = RosPlannerConnection(runtime, replace(options, speak=speaks), scenario, audience)
    if not options.study_plan:
        planner.on_plan = show
    return planner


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
    if options.take_errands and (options.goals or study is not None):
        raise InputError("take_errands waits for errands. Leave out goals and study_plan.")
    if options.state_file and not options.take_errands:
        raise InputError("state_file needs take_errands:=true.")
    for goal in options.goals:
        scenario.changed(goal=goal)  # a mistake shows before the robot sets off
    names = "speak", "goals", "max_retries", "max_replans", "retry_wait", "patience"
    return Rules(study=study, **{name: getattr(options, name) for name in names})


def _wait_for_topics(runtime: NodeRuntime, options: ExecutorOptions) -> None:
    node = runtime.node
    patience = options.patience
    runtime.expect("/clock, since use_sim_time is true", runtime.now, patience)
    for topic in map(node.resolve_topic_name, options.wait_for):
        runtime.expect(f"a publisher of {topic}", partial(node.count_publishers, topic), patience)
