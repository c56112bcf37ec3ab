"""What the experiments share: where things are, tables, and figures."""

import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
DOCS = ROOT / "docs"


def published_plans(planner):
    """The paper's three strategies, whose robot is silent."""
    return {name: planner.plan(strategy=name) for name in ("optimal", "explicable", "active")}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(name, text):
    """Put the text between its two marks in the page."""
    page = DOCS / "experiments.md"
    marks = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, found = marks.subn(lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text())
    if not found:
        raise LookupError(f"{page} has no place for '{name}'")
    page.write_text(filled)
    print(f"{text}\n", flush=True)


def interval(values, digits=3, sign=""):
    """The mean, and half the width of its 95% confidence interval."""
    half = 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))
    return f"{np.mean(values):{sign}.{digits}f} ± {half:.{digits}f}"


def new_figure(width, height):
    return Figure(figsize=(width, height), layout="constrained")


def save(figure, name):
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=110, metadata={"Software": None})
