from datetime import date

from trust_planner.console.work_figures import LostTime, work_figures
from trust_planner.execution.journal.entries import append_entry
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.progress import Progress


def test_time_is_lost_where_a_step_began_and_counts_once(tmp_path):
    journal = Journal(tmp_path / "journal")

    def note(kind, place, seconds=0.0, text="", **details):
        moment = Progress(kind=kind, text=text, place=place, action="(ride down up)")
        append_entry(journal, moment, seconds, **details)

    with journal.transaction():
        for seconds, waited in ((20, 0), (22, 0), (21, 0), (100, 30)):
            note("started", "down")
            note("waiting", "down", waited)
            note("done", "up", seconds)
        note("started", "up")
        note("failed", "up", 7)
        for status in ("done", "done", "failed"):
            note("ended", "up", status=status)
        note("asked", "up", text="stopped")
    figures = work_figures(journal.path)
    journal.close()
    assert figures.lost == [("down", LostTime(30, 0, 49)), ("up", LostTime(0, 7, 0))]
    assert figures.outcomes == {date.today(): {"done": 2, "failed": 1}}
    assert figures.questions == [("stopped", 1)]
