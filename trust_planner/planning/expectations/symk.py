"""Asking SymK, through unified-planning, for all of one model's plans within a cost bound."""

import math
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, NoPlanError, TimeLimitError
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Test

MAX_PLANS = 200_000
_MAX_COST = 10**7  # SymK adds costs in 32 bits

_PLAN = re.compile(r"New plan \d+:(.*?)Plan length", re.DOTALL)
_STEP = re.compile(r"^m(\d+)\s", re.MULTILINE)


def is_installed() -> bool:
    return find_spec("up_symk") is not None


class GroundProblem:
    """One class of models as a unified-planning problem. Action `m7` is the encoding's move 7."""

    def __init__(self, models: ModelClass) -> None:
        # unified-planning takes a second to import, and only this back end needs it.
        from unified_planning import model

        encoding = models.encoding
        self._encoding = encoding
        self._in_sets = models.in_sets
        self.problem = model.Problem("model")
        self._make = self.problem.environment.expression_manager
        layout = encoding.layout
        self._fluents = [
            [
                self.problem.add_fluent(f"v{variable}_{value}", default_initial_value=False)()
                for value in range(size)
            ]
            for variable, size in enumerate(layout.sizes[: layout.stored])
        ]
        allowed = models.allowed
        self.has_goal = bool(allowed[-1])
        moves = {number: move for number, move in enumerate(encoding.moves) if allowed[number]}
        self.unit = math.gcd(*(move.cost for move in moves.values())) or 1
        costs = {}
        for number, move in moves.items():
            if not 0 < move.cost <= _MAX_COST * self.unit:
                trouble = "has too many digits" if move.cost else "is 0, so plans could be endless"
                raise InputError(
                    f"the symk back end refuses {encoding.actions[move.action]}: its cost "
                    f"{trouble}. Use the counting back end."
                )
            action = model.InstantaneousAction(f"m{number}")
            action.add_precondition(self._all_of(move.tests))
            self._add_effects(action, number)
            self.problem.add_action(action)
            costs[action] = move.cost // self.unit
        self.problem.add_goal(self._all_of(encoding.goal))
        self.problem.add_quality_metric(model.MinimizeActionCosts(costs))

    def start_in(self, state: Ints) -> None:
        for variable, fluents in enumerate(self._fluents):
            true = int(self._encoding.layout.values(state, variable))
            for value, fluent in enumerate(fluents):
                self.problem.set_initial_value(fluent, value == true)

    def _add_effects(self, action: Any, number: int) -> None:
        move = self._encoding.moves[number]
        before = {variable: value for variable, value, negated in move.tests if not negated}
        for place, (tests, variable, value) in enumerate(move.changes):
            later = [change[0] for change in move.changes[place + 1 :] if change[1] == variable]
            unless = (self._make.Not(self._all_of(other)) for other in later)
            condition = self._make.And(self._all_of(tests), *unless).simplify()
            for other, fluent in enumerate(self._fluents[variable]):
                if other in (value, before.get(variable, other)):
                    action.add_effect(fluent, other == value, condition)

    def _all_of(self, tests: tuple[Test, ...], deriving: tuple[int, ...] = ()) -> Any:
        parts = []
        for variable, value, negated in tests:
            if variable < len(self._fluents):
                holds = self._fluents[variable][value]
            elif variable in deriving:
                raise InputError(
                    "the symk back end refuses recursive derived predicates. "
                    "Use the counting back end."
                )
            else:
                holds = self._make.Or(
                    self._all_of(rule.tests, (*deriving, variable))
                    for rule in self._encoding.inferences
                    if rule.variable == variable and self._in_sets[rule.model_set]
                )
            parts.append(self._make.Not(holds) if negated else holds)
        return self._make.And(parts)


def top_quality_plans(
    ground: GroundProblem, state: Ints, tolerance: float, deadline: Deadline
) -> list[list[int]]:
    """The moves of every plan from the state within the tolerance, and perhaps a few more."""
    from unified_planning.engines import PlanGenerationResultStatus as Status
    from unified_planning.engines.pddl_planner import terminate_process
    from up_symk import SymKOptimalPDDLPlanner

    deadline.check()
    ground.start_in(state)
    selection = f"top_k(num_plans={MAX_PLANS},dump_plans=true,write_plans=false)"
    seconds = deadline.left
    with tempfile.TemporaryDirectory(prefix="trust-planner-") as folder:
        # The planner's own limit ends it even if this process is killed first.
        limit = ["--overall-time-limit", f"{math.ceil(seconds) + 2}s"] if seconds < 1e9 else []
        engine = SymKOptimalPDDLPlanner(
            symk_search_config=f"symq_bd(plan_selection={selection},quality={tolerance + 1e-7})",
            symk_driver_options=["--sas-file", str(Path(folder, "output.sas")), *limit],
            symk_translate_options=["--keep-unimportant-variables"],
        )
        engine.skip_checks = True
        try:
            result = engine.solve(ground.problem, timeout=seconds if limit else None)
        finally:
            if process := getattr(engine, "_process", None):
                terminate_process(process)  # Ctrl-C does not reach its process group
    log = "".join(message.message for message in result.log_messages)
    if result.status == Status.TIMEOUT:
        raise TimeLimitError("the time limit was reached")
    if result.status == Status.INTERNAL_ERROR:
        raise NoPlanError(f"SymK failed: {log.strip()[-300:]}")
    plans = [list(map(int, _STEP.findall(text))) for text in _PLAN.findall(log)]
    if len(plans) >= MAX_PLANS:
        raise NoPlanError(f"a model has over {MAX_PLANS:,} plans. Use the counting back end.")
    if plans and (f"Number of plans: {len(plans)}\n" not in log or "exit code: 0" not in log):
        raise NoPlanError(f"SymK's list of plans was cut short: {log.strip()[-300:]}")
    return plans
