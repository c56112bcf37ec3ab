"""Critical states for a terminal."""

import shutil
import textwrap

from trust_planner.policies.explanation import Explanation, amount


def summary(explanation: Explanation) -> str:
    text = f"{counted(explanation.states, 'state')} in {counted(explanation.clusters, 'cluster')}."
    if explanation.optimal_value is not None:
        text += f" The best policy's mean value is {amount(explanation.optimal_value)}."
    if explanation.uninformed_value is not None:
        text += (
            f" Before any example, a person would estimate {amount(explanation.uninformed_value)}."
        )
    return text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def policy_text(explanation: Explanation) -> str:
    width = max(40, min(100, shutil.get_terminal_size((100, 24)).columns))

    def wrapped(text: str, indent: str = "", first: str | None = None) -> str:
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        return textwrap.fill(text, width, initial_indent=first or indent, subsequent_indent=indent)

    lines = [wrapped(f"{explanation.policy}: {summary(explanation)}")]
    lines += [wrapped(note) for note in explanation.notes]
    for number, example in enumerate(explanation, 1):
        figures = [f"{'loss' if explanation.checked else 'score'} {amount(example.score)}"]
        figures.append(f"stands for {counted(example.cluster_size, 'state')}")
        if example.estimated_value is not None:
            figures.append(f"estimated value {amount(example.estimated_value)}")
        lines += [
            "",
            wrapped(f"{example.name}: {example.action}", "    ", f"{number:>2}. "),
            wrapped(example.sentence, "    "),
            wrapped(f"[{', '.join(figures)}]", "    "),
        ]
    return "\n".join(lines)
