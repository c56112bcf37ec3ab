"""The executor node: it carries out one errand."""

from collections.abc import Sequence
from functools import partial

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.errand import Errand, Rules, check_saved_plan
from trust_planner.execution.mapping_file import load_mapping, mapping_beside, standing_still
from trust_planner.execution.progress import Progress
from trust_planner.planning.plan_files import read_plan
from trust_planner.ros.executor.communication import RosLink
from trust_planner.ros.executor.markers import Scenery
from trust_planner.ros.executor.motions import Body
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.runtime import Life, StoppedError, living, read_parameters
from trust_planner.scenario.load import load_scenario
from trust_planner.scenario.scenario import Scenario


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    with living("executor", ros_arguments) as life:
        options, scenario = (
            read_parameters(life.node, ExecutorOptions),
            load_scenario(scenario_file),
        )
        if options.driver == "none":
            mapping = standing_still(scenario)
        else:
            mapping = load_mapping(options.mapping or mapping_beside(scenario_file), scenario)
        rules, link = _rules(options, scenario), RosLink(life, options, scenario.name)
        body = Body(life, options, mapping)
        Scenery(life.node, scenario, mapping, lambda: body.driver.pose if body.driver else None)
        _wait_for_the_others(life, options, link)
        body.wait_until_ready()
        failure = None
        try:
            Errand(scenario, mapping, link, body.perform, rules).run()
        except StoppedError:
            link.report(Progress(kind="gave_up", text="Gave up: the executor was stopped."))
        except TrustPlannerError as error:
            failure = error if isinstance(error, InputError) else NoPlanError(error)
        link.flush()
        if options.stay:
            life.linger()
        if failure:
            raise failure


def _rules(options: ExecutorOptions, scenario: Scenario) -> Rules:
    study = read_plan(options.study_plan) if options.study_plan else None
    if study is not None:
        check_saved_plan(scenario, study, options.study_plan)
    caps = {"max_retries": options.max_retries, "max_replans": options.max_replans}
    return Rules(speak=options.speak, study=study, **caps)


def _wait_for_the_others(life: Life, options: ExecutorOptions, link: RosLink) -> None:
    node, patience = life.node, options.patience
    life.expect(f"the node {options.planner}", link.is_ready, patience)
    life.expect("/clock, since use_sim_time is true", life.now, patience)
    for topic in map(node.resolve_topic_name, options.wait_for):
        life.expect(f"a publisher of {topic}", partial(node.count_publishers, topic), patience)
