"""The planner as a unified-planning engine."""

from typing import Any

from unified_planning.engines import (
    Engine,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
    PlanGenerationResultStatus,
)
from unified_planning.engines.mixins import OneshotPlannerMixin
from unified_planning.environment import get_environment
from unified_planning.io import PDDLReader, PDDLWriter
from unified_planning.model import ProblemKind
from unified_planning.model.problem_kind_versioning import LATEST_PROBLEM_KIND_VERSION
from unified_planning.plans import SequentialPlan

from trust_planner.errors import BudgetError, InputError, NoPlanError
from trust_planner.interop.from_problem import scenario_from_writer
from trust_planner.interop.plan_files import format_plan
from trust_planner.planning.planner import Planner

ENGINE_NAME = "trust-planner"

_SUPPORTED = """ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING NEGATIVE_CONDITIONS EQUALITIES
DISJUNCTIVE_CONDITIONS EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS
FORALL_EFFECTS ACTIONS_COST PLAN_LENGTH STATIC_FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST
REAL_NUMBERS_IN_ACTIONS_COST UNDEFINED_INITIAL_NUMERIC CONTINUOUS_TIME MAKESPAN INT_TYPE_DURATIONS
REAL_TYPE_DURATIONS STATIC_FLUENTS_IN_DURATIONS DURATION_INEQUALITIES SIMPLE_NUMERIC_PLANNING
GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS INCREASE_EFFECTS DECREASE_EFFECTS FINAL_VALUE
STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_ACTIONS_COST
FLUENTS_IN_DURATIONS"""


def register_engine(environment: Any = None) -> None:
    """Make `OneshotPlanner(name="trust-planner", params={"features": ...})` work."""
    factory = get_environment(environment).factory
    if ENGINE_NAME not in factory.engines:
        factory.add_engine(ENGINE_NAME, __name__, TrustPlannerEngine.__name__)


class TrustPlannerEngine(Engine, OneshotPlannerMixin):  # type: ignore[misc]
    """`features`, `prior`, `settings` and `phrases` are as in a scenario file."""

    def __init__(self, strategy: str = "active", max_statements: int = 0, **parts: Any) -> None:
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        self._strategy = strategy
        self._max_statements = max_statements
        self._parts = parts

    @property
    def name(self) -> str:
        return ENGINE_NAME

    @staticmethod
    def supported_kind() -> Any:
        return ProblemKind(_SUPPORTED.split(), version=LATEST_PROBLEM_KIND_VERSION)

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return bool(problem_kind <= TrustPlannerEngine.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: Any) -> bool:
        return bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)

    def _solve(
        self, problem: Any, heuristic: Any = None, timeout: Any = None, output_stream: Any = None
    ) -> Any:
        writer = PDDLWriter(problem)
        status = PlanGenerationResultStatus
        try:
            plan = Planner(scenario_from_writer(writer, self._parts)).plan(
                strategy=self._strategy,
                time_limit=30.0 if timeout is None else timeout,
                max_statements=self._max_statements,
            )
        except (InputError, NoPlanError) as error:
            outcome = status.UNSUPPORTED_PROBLEM
            if isinstance(error, BudgetError):
                outcome = status.TIMEOUT
            elif isinstance(error, NoPlanError):
                timed = problem.kind.has_continuous_time()  # a concurrent plan may still exist
                outcome = status.UNSOLVABLE_INCOMPLETELY if timed else status.UNSOLVABLE_PROVEN
            log = [LogMessage(LogLevel.ERROR, str(error))]
            return PlanGenerationResult(outcome, None, self.name, log_messages=log)
        found = SequentialPlan([], problem.environment)
        if plan.steps:
            text = format_plan(plan, "plansys2" if problem.kind.has_continuous_time() else "ipc")
            reader = PDDLReader(problem.environment)
            found = reader.parse_plan_string(problem, text, writer.get_item_named)
        metrics = {key: str(value) for key, value in plan.to_json().items() if key != "actions"}
        return PlanGenerationResult(status.SOLVED_SATISFICING, found, self.name, metrics)
