"""One top-quality planner call per model, from the start state: K* and SymK on lifted PDDL."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from trust_planner.scenario.pddl.syntax import TRUE, Arithmetic, Literal, Quantified, text_of

PEER_MEMORY = 4 * 2**30


@dataclass(frozen=True)
class Timing:
    seconds: float
    finished: bool


def typed(parameters):
    return " ".join(f"{name} - {types[0]}" for name, types in parameters)


def formula(part):
    if isinstance(part, Literal):
        return str(part)
    if isinstance(part, Quantified):
        word = "forall" if part.every else "exists"
        return f"({word} ({typed(part.variables)}) {formula(part.body)})"
    return f"({'and' if part.every else 'or'} {' '.join(map(formula, part.parts))})"


def effect_text(effect):
    text = str(effect.literal)
    text = text if effect.condition == TRUE else f"(when {formula(effect.condition)} {text})"
    return f"(forall ({typed(effect.variables)}) {text})" if effect.variables else text


def write_model(scenario, model, folder):
    """The model's own domain and problem. The peers take whole costs only."""
    models = scenario.models
    domain = scenario.domain
    problem = scenario.problem

    def own(parts):
        return [part for part, having in parts.items() if having.given(model, ~model)]

    def declared(names):
        return " ".join(
            text_of((name, *(f"?x{n}" for n in range(len(parameters)))))
            for name, parameters in names.items()
        )

    actions = []
    for schema in (s for s in models.schemas.values() if s.models.given(model, ~model)):
        (cost,) = own(schema.costs)
        cost = 0 if cost == Arithmetic("+", ()) else cost
        actions.append(
            f"(:action {schema.name} :parameters ({typed(schema.parameters)})\n"
            f" :precondition (and {' '.join(map(formula, own(schema.preconditions)))})\n"
            f" :effect (and {' '.join(map(effect_text, own(schema.effects)))} (increase "
            f"(total-cost) {text_of(cost) if isinstance(cost, tuple) else f'{cost:g}'})))"
        )
    kinds = [(kind, sorted(parents) or ["object"]) for kind, parents in domain.supertypes.items()]
    (folder / "domain.pddl").write_text(
        f"(define (domain peer) (:requirements :adl :action-costs) (:types {typed(kinds[1:])})\n"
        f"(:constants {typed(problem.objects.items())})\n"
        f"(:predicates {declared(domain.predicates)})\n"
        f"(:functions {declared(domain.functions)})\n{chr(10).join(actions)})"
    )
    facts = [*sorted(scenario.start), *map(text_of, own(models.fixed_facts))]
    facts += [f"(= {text_of(t)} {v:g})" for t, values in models.values.items() for v in own(values)]
    (folder / "problem.pddl").write_text(
        f"(define (problem peer) (:domain peer) (:init {' '.join(facts)})\n"
        f"(:goal {formula(problem.goal)}) (:metric minimize (total-cost)))"
    )


def kstar_command(tolerance):
    """The package's own top-quality configuration, with its symmetry pruning."""
    build = files("kstar_planner") / "builds" / "release" / "bin"
    symmetries = (
        "sym=structural_symmetries(time_bound=0,search_symmetries=oss,"
        "stabilize_initial_state=false,keep_operator_symmetries=true)"
    )
    search = (
        f"kstar(lmcut(transform=undo_to_origin()),q={tolerance},find_unordered_plans=false,"
        "dump_plan_files=false,json_file_to_dump=plans.json,symmetries=sym)"
    )
    driver = ["-m", "kstar_planner.driver.main", "--build", str(build)]
    return [*driver, "domain.pddl", "problem.pddl", "--symmetries", symmetries, "--search", search]


def symk_command(tolerance):
    selection = "top_k(num_plans=infinity,dump_plans=true,write_plans=false)"
    search = f"symq_bd(plan_selection={selection},quality={tolerance})"
    driver = str(files("up_symk") / "symk" / "fast-downward.py")
    return [driver, "domain.pddl", "problem.pddl", "--search", search]


def one_call_per_model(scenario, command, limit):
    """The time of all the calls, or a lower bound if they pass the limit or run out of memory."""
    spent = 0.0
    for model in reversed(range(2 ** len(scenario.features))):
        with tempfile.TemporaryDirectory() as name:
            write_model(scenario, model, Path(name))
            began = time.perf_counter()
            status = run(
                [sys.executable, *command(scenario.settings.tolerance)], name, limit - spent
            )
            spent += time.perf_counter() - began
        if status in (30, 31, 33, 34, 36):  # Fast Downward's exit codes for input that it refuses
            raise RuntimeError(f"{command.__name__} refused model {model} of {scenario.name}")
        if status not in (0, 11, 12):  # solved, or unsolvable
            return Timing(spent, False)
    return Timing(spent, True)


def run(command, folder, limit, memory=PEER_MEMORY):
    process = subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
    )
    try:
        process.communicate(timeout=max(limit, 0.01))
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return process.returncode
