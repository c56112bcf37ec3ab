"""An errand as it happens: a line for each moment and, on a terminal, a moving map below."""

import shutil
from typing import TextIO

import numpy as np

from trust_planner.execution.geometry import Box
from trust_planner.execution.progress import ENDINGS, Progress
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.recording import Recording

_LABEL_WIDTH = 40
_MOST_COLUMNS = 5
_MAP_COLUMNS = 76
_MAP_ROWS = 19


class Commentary:
    def __init__(self, scenario: Scenario, floor: Floor | None, output: TextIO) -> None:
        self._output = output
        self._features = scenario.prior.features
        self.floor = floor
        self._map = TextMap(floor) if floor and output.isatty() else None
        self._map_rows = 0
        self._steps = 0
        self._people = ""
        self._known_to: dict[tuple[str, ...], list[float]] = {}
        self._knows: list[float] | None = None

    def update(self, recording: Recording, shown: int) -> int:
        """Print the reports from the moment `shown` on, and return how far that is."""
        moments = recording.reports[shown:]
        self._erase_map()
        lines = [
            line for moment in moments for line in self._arrivals(moment) + self._lines(moment)
        ]
        if self._map and recording.reports and self._map.fits():
            rows = ["", *self._map.rows(recording)]
            lines = lines + rows
            self._map_rows = len(rows)
        self._output.write("".join(f"{line}\n" for line in lines))
        self._output.flush()
        return shown + len(moments)

    def close(self, recording: Recording) -> None:
        self._erase_map()
        self._output.writelines(
            f"{report.text}\n" for report in recording.reports if report.kind in ENDINGS
        )
        self._output.flush()

    def _erase_map(self) -> None:
        if self._map_rows:
            self._output.write(f"\x1b[{self._map_rows}F\x1b[J")
        self._map_rows = 0

    def _arrivals(self, moment: Progress) -> list[str]:
        if moment.kind not in ("said", "done") or not moment.errands:
            return []
        before = self._people
        self._people = ", ".join(moment.people) or "nobody"
        return [] if self._people == before else [f"    Watching now: {self._people}."]

    def _lines(self, moment: Progress) -> list[str]:
        if moment.kind == "planned" and self._knows is None:
            legend = "The columns are the chance that the simulated person knows each feature."
            names = "  ".join([" " * _LABEL_WIDTH, *(f"{name:15}" for name in self._features)])
            heading = [legend, "", names.rstrip()] if self._features else []
            if len(self._features) > _MOST_COLUMNS:
                self._knows = self._chances(moment)
                return [
                    moment.text,
                    "Each line has the chances that it moves, in the mean of those who watch.",
                    "",
                ]
            return [moment.text, *heading, self._row("    at first", moment)]
        if moment.kind == "planned" and moment.text.startswith("For those who are here"):
            return []
        if moment.kind == "planned":
            is_table = len(self._features) <= _MOST_COLUMNS
            # `_row` also notes the chances, for the next line to compare with.
            has_moved = is_table and self._chances(moment) != self._knows
            row = self._row("    by now", moment)
            return [row, f"    {moment.text}"] if has_moved else [f"    {moment.text}"]
        if moment.kind == "done":
            self._steps += 1
            return [self._row(f"{self._steps:2}. {moment.text}", moment)]
        if moment.kind == "said":
            is_told = set(moment.told) & set(self._features)
            told = [self._row("    once told", moment)] if is_told else []
            return [f'    Robot: "{moment.text}"', *told]
        if moment.kind == "thought":
            who = moment.people[0] if moment.people else "person"
            return [f'    Simulated {who}: "{moment.text}"']
        if moment.kind == "changed":
            return [f"    {moment.text}"]
        return [] if moment.kind in ("started", *ENDINGS) else [moment.text]

    def _chances(self, moment: Progress) -> list[float]:
        """News comes after the scenario's features, and has no column."""
        return list(moment.knows)[: len(self._features)]

    def _row(self, label: str, moment: Progress) -> str:
        before = self._knows or []
        self._knows = self._chances(moment)
        if len(self._features) > _MOST_COLUMNS:
            who = tuple(moment.people)
            if self._known_to:
                before = self._known_to.get(who, [])
            self._known_to[who] = self._knows
            shifts = zip(self._features, before, self._knows, strict=False)
            moved = (f"{name} {now:.2f}" for name, was, now in shifts if abs(now - was) >= 0.02)
            return f"{label.ljust(_LABEL_WIDTH)}  {', '.join(moved)}".rstrip()
        cells = (
            f"{chance:4.2f} {'#' * round(10 * chance):.<10}".ljust(len(name))
            for name, chance in zip(self._features, self._knows, strict=False)
        )
        return "  ".join([label.ljust(_LABEL_WIDTH), *cells]).rstrip()


class TextMap:
    """A character is twice as tall as it is wide."""

    def __init__(self, floor: Floor) -> None:
        self._bounds = floor.bounds
        width, height = floor.bounds.size
        self._scale = min((_MAP_COLUMNS - 1) / width, 2 * (_MAP_ROWS - 1) / height)
        last_row, last_column = self._cell(floor.bounds.right, floor.bounds.bottom)
        self._cells = [[" "] * (last_column + 1) for _ in range(last_row + 1)]
        for hazard in floor.hazards:
            area = Box.around(hazard.at, hazard.at, hazard.radius / 2)
            self._fill(area, "^" if hazard.kind == "fire" else "~")
        for wall in floor.walls:
            self._fill(wall, "#", thin=True)
        for start, other in floor.ways:
            for x, y in np.linspace(
                start[:2], other[:2], 2 + int(start.distance(other) * self._scale)
            ):
                row, column = self._cell(x, y)
                self._cells[row][column] = ":"
        for obstacle in floor.obstacles:
            self._fill(obstacle, "X")
        labelled_rooms = floor.rooms if floor.walls else {}
        for name, room in labelled_rooms.items():
            label = name[: max(1, int(room.size[0] * self._scale) - 2)]
            row, column = self._cell(room.centre.x, room.centre.y)
            first = column - len(label) // 2
            self._cells[row - 1][first : first + len(label)] = label
        self._drawn = 0

    def fits(self) -> bool:
        columns, rows = shutil.get_terminal_size()
        return columns > len(self._cells[0]) and rows > len(self._cells) + 2

    def rows(self, recording: Recording) -> list[str]:
        fresh = recording.trail[max(0, self._drawn - 1) :]
        self._drawn = max(0, self._drawn - 1) + len(fresh)
        for number, pose in enumerate(fresh, 1):
            row, column = self._cell(pose.x, pose.y)
            if 0 <= row < len(self._cells) and 0 <= column < len(self._cells[0]):
                self._cells[row][column] = "@" if number == len(fresh) else "."
        return ["".join(row).rstrip() for row in self._cells]

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        down = (self._bounds.top - y) / 2
        across = x - self._bounds.left
        return round(down * self._scale), round(across * self._scale)

    def _fill(self, box: Box, character: str, thin: bool = False) -> None:
        inset = min(box.size) / 2 if thin else 0.0
        top, left = self._cell(box.left + inset, box.top - inset)
        bottom, right = self._cell(box.right - inset, box.bottom + inset)
        for row in self._cells[top : bottom + 1]:
            row[left : right + 1] = character * (right + 1 - left)
