"""A shift's transcript, and its figures."""

from trust_planner.reports.columns import aligned
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.figures import Figures
from trust_planner.simulation.recording import Moment


def transcript_line(moment: Moment, scenario: Scenario) -> str:
    """For what the robot says, and for how its errands end. Empty for any other moment."""
    progress = moment.progress
    minutes, seconds = divmod(int(moment.seconds), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if progress.kind == "ended":
        return f"{clock}  {progress.text}"
    if progress.kind != "said":
        return ""
    hearers = [*progress.people, "a visitor"] if moment.has_visitor else progress.people
    where = scenario.label_of(progress.place)
    return f'{clock}  "{progress.text}"  ({where}; to {", ".join(hearers) or "anyone there"})'


def figures_text(figures: Figures) -> str:
    done = figures.errands - len(figures.failures)
    rows = [
        ["errands done", f"{done} of {figures.errands}"],
        ["steps, and those that failed", f"{figures.steps}, {figures.failed_steps}"],
        ["sentences of reasons in the first hour", str(figures.first_hour_sentences)],
    ]
    if figures.later_sentences_an_hour is not None:
        rows.append(["the same in each later hour", f"{figures.later_sentences_an_hour:.1f}"])
    rows += [
        ["events told", str(figures.events)],
        ["most words at once", str(figures.most_words)],
    ]
    if figures.said_to_visitors:
        heard = f"{figures.said_to_visitors}, {figures.leaks}"
        rows.append(["utterances that a visitor heard, and private ones", heard])
    if figures.seen_moves:
        seen = f"{figures.seen_moves}, {figures.surprising_moves}"
        rows.append(["moves that a post saw, and surprising ones", seen])
        rows.append(["surprise at the posts, in all", f"{figures.surprise:.1f}"])
    return "\n".join(["The day's figures. All people are simulated.", *aligned(rows)])
