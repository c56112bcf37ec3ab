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
    for number, line in enumerate(text.splitlines(), 1):
        command = read_groups(line.partition("#")[0], f"{source}:{number}", numbered=False)
        if not command or command.head in _IDLE:
            continue
        if command.head not in ("set", "remove"):
            raise command.error(f"expected set or remove, but found {line.strip()[:70]!r}.")
        if (kind := command.word(1)) not in _KINDS:
            raise command.error(f"cannot {command.head} '{kind}'. {suggest(kind, _KINDS)}")
        key = _key(command, kind)
        if command.head == "set":
            held[kind][key] = _section(command, kind)
            continue
        held[kind].pop(key, None)
        if kind == "instance":  # PlanSys2 drops what is said of it, too
            for entries in held["predicate"], held["function"]:
                for name in [it for it in entries if key in it.split()[1:]]:
                    del entries[name]
    objects, facts, values, goal = (list(held[kind].values()) for kind in _KINDS)
    return {":objects": objects, ":init": facts + values, ":goal": goal, ":metric": []}


def _key(command: Group, kind: str) -> str:
    if kind == "goal":
        return ""
    if kind == "instance":
        return command.word(2)
    group = command.group(2)
    return " ".join(map(str, group.group(1) if group.head == "=" else group))


def _section(command: Group, kind: str) -> Group:
    section = Group(command.source, command.line)
    if len(command) != 3 + (kind == "instance"):
        usage = "NAME TYPE" if kind == "instance" else "and one expression in brackets"
        raise command.error(f"write set {kind} {usage}.")
    if kind == "instance":
        section += [":objects", command.word(2), "-", command.word(3)]
    else:
        section += [":goal" if kind == "goal" else ":init", command.group(2)]
    return section
