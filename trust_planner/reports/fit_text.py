"""A fit as lines of a scenario file."""

import json
import re

from trust_planner.people.fitting.fit import Fit


def fit_text(fit: Fit) -> str:
    lines = [f"# {fit.message}"]
    if fit.held_out_log_loss is not None:
        lines.append(
            f"# Log loss: {fit.log_loss_before:.3f} with the scenario's values, and "
            f"{fit.held_out_log_loss:.3f} when fitted to other people."
        )
    if fit.priors:
        lines.append("priors:")
    for name, prior in fit.priors.items():
        key = name if re.fullmatch(r"[\w.-]+", name) else json.dumps(name)
        lines.append(f"  {key}: {prior:.3g}{_remark(fit, fit.prior_intervals.get(name))}")
    lines.append("settings:")
    for name, value in fit.settings.items():
        text = "null" if value is None else f"{round(value, 3):g}"
        lines.append(f"  {name}: {text}{_remark(fit, fit.setting_intervals.get(name))}")
    return "\n".join(lines)


def _remark(fit: Fit, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return "  # kept: no answer bears on it" if fit.fitted else ""
    return f"  # 95%: {round(interval[0], 3):g} to {round(interval[1], 3):g}"
