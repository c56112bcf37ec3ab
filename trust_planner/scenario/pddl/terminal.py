"""A problem as a script for PlanSys2's terminal: `set instance`, `set predicate` and the rest."""

import re

from trust_planner.errors import suggest
from trust_planner.scenario.pddl.sexpr import Group, read_groups

_KINDS = ("instance", "predicate", "function", "goal")
_IDLE = ("get", "check", "run", "help", "quit")
_FIRST_COMMAND = re.compile(
    rf"(?:\s|[;#][^\r\n]*[\r\n])*(?:set|remove|source|{'|'.join(_IDLE)})\s", re.IGNORECASE
)


def is_script(text: str) -> bool:
    return bool(_FIRST_COMMAND.match(text.lstrip("\ufeff")))


def script_sections(text: str, source: str) -> dict[str, list[Group]]:
    """The problem's sections, as they stand after the last command."""
    held: dict[str, dict[str, Group]] = {kind: {} for kind in _KINDS}
    has_run = False
    for number, line in enumerate(text.splitlines(), 1):
        command = read_groups(line.partition("#")[0], f"{source}:{number}", numbered=False)
        if command.head == "quit":
            break
        has_run = has_run or command.head == "run"
        if not command or command.head in _IDLE:
            continue
        if command.head == "source":
            raise command.error("`source` is not followed. Put that file's commands in its place.")
        if command.head not in ("set", "remove"):
            raise command.error(f"expected set or remove, but found {line.strip()[:70]!r}.")
        if has_run:
            raise command.error(
                "this comes after `run`, which changes the world in a way that the script does not "
                "say. Keep one errand in a script."
            )
        _apply(command, held)
    objects, facts, values, goal = (list(held[kind].values()) for kind in _KINDS)
    return {":objects": objects, ":init": facts + values, ":goal": goal, ":metric": []}


def _apply(command: Group, held: dict[str, dict[str, Group]]) -> None:
    kind = command.word(1)
    if kind not in _KINDS:
        raise command.error(f"cannot {command.head} '{kind}'. {suggest(kind, _KINDS)}")
    key = _key(command, kind)
    if command.head == "set":
        held[kind][key] = _section(command, kind)
        return
    held[kind].pop(key, None)
    if kind == "instance":  # PlanSys2 drops what is said of it, too
        for entries in held["predicate"], held["function"]:
            for atom in [atom for atom in entries if key in atom.split()[1:]]:
                del entries[atom]


def _key(command: Group, kind: str) -> str:
    if kind == "goal":
        return ""
    if kind == "instance":
        return command.word(2)
    if kind == "function":
        return " ".join(_function_and_value(command)[0])
    return " ".join(map(str, command.group(2)))


def _section(command: Group, kind: str) -> Group:
    if kind == "function":
        function, value = _function_and_value(command)
        if value is None:
            raise command.error("the value is missing. Write it like set function (f a b) 12.5.")
        return _group(command, ":init", _group(command, "=", _group(command, *function), value))
    if kind == "instance":
        if len(command) != 4:
            raise command.error("write set instance NAME TYPE.")
        return _group(command, ":objects", command.word(2), "-", command.word(3))
    if len(command) != 3:
        raise command.error(f"write set {kind} and one expression in brackets.")
    return _group(command, ":goal" if kind == "goal" else ":init", command.group(2))


def _function_and_value(command: Group) -> tuple[list[str], str | None]:
    """The terminal ignores brackets: (f a b) 1, (f a b 1) and (= (f a b) 1) are the same."""
    words = [word for word in re.findall(r"[^\s()]+", str(command))[2:] if word != "="]
    if words and re.match(r"[-+]?\.?\d", words[-1]):
        return words[:-1], words[-1]
    return words, None


def _group(command: Group, *items: Group | str) -> Group:
    group = Group(command.source, command.line)
    group += items
    return group
