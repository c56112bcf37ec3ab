"""Writing the names of places on a map, so that they do not cover each other."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

_LETTER_WIDTH = 0.58
"""Of the font's size, in the mean."""
_ROWS = (1, -1, 2, -2, 3, -3)
"""How many lines above its place a label may stand, the best first."""


def place_labels(axes: Axes, labels: Iterable[tuple[float, float, str]], size: float) -> None:
    """Call it once the axes have their limits. A label for which there is no room is left out."""
    axes.apply_aspect()
    pixels = size * axes.figure.dpi / 72
    taken: list[Bbox] = []
    for x, y, text in labels:
        left, middle = axes.transData.transform((x, y))
        width = _LETTER_WIDTH * pixels * len(text)
        for row in _ROWS:
            box = Bbox.from_bounds(
                left - width / 2, middle + (1.2 * row - 0.5) * pixels, width, pixels
            )
            if not any(map(box.overlaps, taken)):
                taken.append(box)
                axes.annotate(
                    text,
                    (x, y),
                    (0, 1.2 * row * size),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    fontsize=size,
                    bbox={
                        "boxstyle": "square,pad=0.05",
                        "fc": "white",
                        "ec": "none",
                        "alpha": 0.75,
                    },
                    arrowprops={"arrowstyle": "-", "linewidth": 0.4} if abs(row) > 1 else None,
                    zorder=6,
                )
                break
