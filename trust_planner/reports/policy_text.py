"""Critical states for a terminal."""

import shutil
import textwrap

from trust_planner.policies.explanation import Example, Explanation, amount, counted

_HEADINGS = {
    "failure": "Where it goes wrong",
    "shortfall": "Where it could do better",
    "critical": "Where much is at stake",
    "difference": "Where they part ways",
}


def title(explanation: Explanation) -> str:
    if explanation.other_policy:
        return f"{explanation.policy} beside {explanation.other_policy}"
    if explanation.verdict:
        return f"A verdict on {explanation.policy}"
    return f"Critical states of {explanation.policy}"


def heading(explanation: Explanation, example: Example) -> str:
    if explanation.by_clusters:
        return f"{example.name}: {example.action}"
    is_unmeasured = len(example.runs) == 1 and not example.action_names
    if example.kind == "critical" and is_unmeasured:  # no Q, and no time to try another action
        return "Another situation"
    if example.failure_kind:
        return f"{_HEADINGS[example.kind]}: {example.failure_kind}"
    return _HEADINGS[example.kind]


def small_print(explanation: Explanation, example: Example) -> str:
    if not explanation.by_clusters:
        return f"{example.name}; {counted(example.cluster_size, 'state')} like it"
    figures = [f"{'loss' if explanation.checked else 'score'} {amount(example.score)}"]
    figures.append(f"stands for {counted(example.cluster_size, 'state')}")
    if example.estimated_value is not None:
        figures.append(f"estimated value {amount(example.estimated_value)}")
    return ", ".join(figures)


def summary(explanation: Explanation) -> str:
    text = counted(explanation.states, "state")
    if not explanation.by_clusters:
        return "" if explanation.other_policy else f"{text} looked at."
    text += f" in {counted(explanation.clusters, 'cluster')}."
    if explanation.optimal_value is not None:
        text += f" The best policy's mean value is {amount(explanation.optimal_value)}."
    if explanation.uninformed_value is not None:
        estimate = amount(explanation.uninformed_value)
        text += f" A simulated person who has seen no example would estimate {estimate}."
    return text


def policy_text(explanation: Explanation) -> str:
    width = max(40, min(100, shutil.get_terminal_size((100, 24)).columns))

    def wrapped(text: str, indent: str = "", first: str | None = None) -> str:
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        return textwrap.fill(text, width, initial_indent=first or indent, subsequent_indent=indent)

    paragraphs = list(explanation.opening or [""])
    paragraphs[-1] = f"{paragraphs[-1]} {summary(explanation)}".strip()
    if not explanation.other_policy:
        paragraphs[0] = f"{explanation.policy}: {paragraphs[0]}"
    if explanation.gate:
        paragraphs.append(explanation.gate.sentence)
    lines = list(map(wrapped, paragraphs))
    lines += [wrapped(note) for note in explanation.notes]
    for number, example in enumerate(explanation, 1):
        lines += [
            "",
            wrapped(heading(explanation, example), "    ", f"{number:>2}. "),
            wrapped(example.sentence, "    "),
            wrapped(f"[{small_print(explanation, example)}]", "    "),
        ]
    return "\n".join(lines)
