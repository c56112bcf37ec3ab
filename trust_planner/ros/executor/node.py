"""The executor node: it carries out its problem's errand, or those that it is given."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from visualization_msgs.msg import Marker

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import ErrandRunner
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.opening import default_journal, restored_situation
from trust_planner.execution.location import starting_place
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.mapping_file import load_mapping, mapping_beside, standing_still
from trust_planner.execution.rules import Rules, check_saved_plan
from trust_planner.execution.sharing import SharedFacts
from trust_planner.execution.shift import ShiftRunner
from trust_planner.execution.situation import Situation
from trust_planner.interop.plan_files import read_plan
from trust_planner.ros.executor.assembly import Assembly, assemble, journal_at
from trust_planner.ros.executor.cmd_vel import Base
from trust_planner.ros.executor.errand_server import ErrandServer
from trust_planner.ros.executor.fact_inputs import FactInputs
from trust_planner.ros.executor.fleet import FleetLink
from trust_planner.ros.executor.markers import ErrandMarkers, labels
from trust_planner.ros.executor.motions import MotionRunner
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.question_server import QuestionServer
from trust_planner.ros.executor.voice import Voice
from trust_planner.ros.parameters import read_parameters
from trust_planner.ros.runtime import AbsentError, NodeRuntime, StoppedError, node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World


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
        base = turtle(mapping) if options.driver == "turtlesim" else Base()
        voice = Voice(
            runtime, options, scenario.language, None if options.rehearse else mapping.speech
        )
        robot = MotionRunner(runtime, options, mapping, base, voice)
        still_markers = [*labels(scenario, mapping), *walls(mapping)]
        ErrandMarkers(runtime.node, mapping.frame, still_markers, robot.pose)

        runtime.expect("/clock, since use_sim_time is true", runtime.ros_time, options.patience)
        parts = _assemble(runtime, options, scenario, mapping)
        logbook = parts.logbook
        desk = QuestionServer(runtime, options, parts, voice.say, mapping).desk
        fleet = _join_fleet(runtime, options, logbook, mapping) if rules.study is None else None
        findings = fleet.findings if fleet else None
        facts = FactQueue(logbook.journal, scenario, runtime.log.warning, findings)
        if rules.study is None:
            FactInputs(runtime.node, facts, options, scenario)
        if options.take_errands:
            server = ErrandServer(runtime, logbook, frozenset(mapping.places))
            parts.reporter.on_report = server.give_feedback

        parts.planner.wait_for_node()
        _wait_for_topics(runtime, options)
        robot.wait_until_ready()
        parts.watchers.wait_for_first()
        if fleet:
            fleet.wait_for_others()
        runner = ErrandRunner(logbook, facts, mapping, robot, rules)
        desk.seconds_without_headway = runner.steps.seconds_without_headway
        runtime.on_wait = runner.events.waiting_for_software
        if options.take_errands:
            try:
                ShiftRunner(logbook, runner).run()  # until a signal
            finally:
                robot.stop()
        else:
            _run_once(runtime, options, parts, runner, robot)


def _join_fleet(
    runtime: NodeRuntime, options: ExecutorOptions, logbook: Logbook, mapping: Mapping
) -> FleetLink:
    scenario = logbook.base
    shared = SharedFacts(scenario, mapping.places, options.shared_facts, options.own_facts)
    return FleetLink(runtime, logbook, options.planner, options.fleet or scenario.name, shared)


def _assemble(
    runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario, mapping: Mapping
) -> Assembly:
    journal = _journal(runtime, options, scenario)
    place = starting_place(scenario, mapping)
    situation = restored_situation(journal, scenario, Situation(World(scenario.start), place))
    is_study = bool(options.study_plan)
    planning = replace(options, speak=options.speak and not is_study)
    parts = assemble(runtime, planning, scenario, journal, situation, options.pause)
    parts.planner.shows_plans = not is_study
    parts.logbook.floors = mapping.floors
    return parts


def _journal(runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario) -> Journal:
    if not options.take_errands:
        return journal_at(runtime, None, scenario)
    if options.state_file:
        return journal_at(runtime, Path(options.state_file).expanduser(), scenario)
    path = default_journal("executor", scenario, runtime.node.get_namespace())
    return journal_at(runtime, path, scenario, former_path=path.with_suffix(".json"))


def _run_once(
    runtime: NodeRuntime,
    options: ExecutorOptions,
    parts: Assembly,
    runner: ErrandRunner,
    robot: MotionRunner,
) -> None:
    """Bad input is told from giving up by the class of the error, as the exit status is."""
    failure: TrustPlannerError | None = None
    try:
        runner.run(options.goals)
    except StoppedError:
        with suppress(StoppedError):
            parts.logbook.log("gave_up", "Gave up: the executor was stopped.")
    except TrustPlannerError as error:
        is_bad_input = isinstance(error, InputError) and not isinstance(error, AbsentError)
        failure = error if is_bad_input else NoPlanError(error)
    finally:
        robot.stop()
    with suppress(StoppedError):  # this journal ends with the process
        parts.planner.flush(options.patience)
    if unconfirmed := len(parts.logbook.outbox):
        runtime.log.warning(f"The node has not confirmed {unconfirmed} of the steps and sentences.")
    parts.reporter.flush()
    if options.stay:
        runtime.stop.wait()
    if failure:
        raise failure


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
    return Rules(
        speak=options.speak,
        max_retries=options.max_retries,
        max_replans=options.max_replans,
        retry_wait=options.retry_wait,
        patience=options.patience,
        outwaits_planner=options.take_errands,
        study=study,
    )


def _wait_for_topics(runtime: NodeRuntime, options: ExecutorOptions) -> None:
    node = runtime.node
    for topic in map(node.resolve_topic_name, options.wait_for):
        has_publisher = partial(node.count_publishers, topic)
        runtime.expect(f"a publisher of {topic}", has_publisher, options.patience)
