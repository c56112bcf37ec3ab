"""Nav2's map files, read as the map server of ROS 2 Jazzy reads them."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from trust_planner.errors import InputError
from trust_planner.files import YamlFile
from trust_planner.policies.sources.keys import NUMBER, SWITCH, TEXT, named_file, validated

MAX_PIXELS = 64_000_000
FREE = 0
OCCUPIED = 100
UNKNOWN = -1
UNSEEN_GREY = 205
"""What SLAM tools save for a cell that nobody has seen."""
_SHARE = {"type": "number", "minimum": 0, "maximum": 1}
_PROPERTIES = {
    "image": TEXT,
    "resolution": {"type": "number", "minimum": 1e-4, "maximum": 1e3},
    "origin": {"type": "array", "items": NUMBER, "minItems": 3, "maxItems": 3},
    "negate": SWITCH,
    "occupied_thresh": _SHARE,
    "free_thresh": _SHARE,
    "mode": {
        "type": "string",
        "pattern": "(?i)^(trinary|scale|raw)$",
        "description": "Use trinary, scale or raw.",
    },
}
MAP_KEYS = frozenset(_PROPERTIES)
_SCHEMA = {"type": "object", "properties": _PROPERTIES, "required": sorted(MAP_KEYS - {"mode"})}


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    cells: NDArray[Any]
    """As in nav_msgs/OccupancyGrid: 0 free to 100 occupied, -1 unknown; row 0 has the least y."""
    unseen: NDArray[Any]
    """The cells that the thresholds call free, though they have SLAM's grey for unknown."""
    resolution: float
    x: float
    y: float
    yaw: float
    files: tuple[Path, ...]

    def centre(self, row: float, column: float) -> tuple[float, float]:
        return self.x + (column + 0.5) * self.resolution, self.y + (row + 0.5) * self.resolution

    def pixel(self, x: NDArray[Any], y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rows and the columns of these places, which may lie outside the map."""
        rows, columns = (
            (position - origin) / self.resolution for position, origin in ((y, self.y), (x, self.x))
        )
        return np.floor(rows + 1e-9).astype(np.int64), np.floor(columns + 1e-9).astype(np.int64)

    def cropped(self, rows: slice, columns: slice) -> "OccupancyMap":
        return replace(
            self,
            cells=self.cells[rows, columns].copy(),
            unseen=self.unseen[rows, columns].copy(),
            x=self.x + columns.start * self.resolution,
            y=self.y + rows.start * self.resolution,
        )

    def resampled(self, onto: "OccupancyMap") -> NDArray[Any]:
        """This map's value at the centre of each cell of another; unknown outside this one."""
        height, width = onto.cells.shape
        x, y = onto.centre(0, 0)
        step = onto.resolution
        rows, columns = self.pixel(x + step * np.arange(width), y + step * np.arange(height))
        padded = np.pad(self.cells, 1, constant_values=UNKNOWN)
        rows = rows.clip(-1, len(self.cells))
        columns = columns.clip(-1, self.cells.shape[1])
        values: NDArray[Any] = padded[np.ix_(rows + 1, columns + 1)]
        return values


def read_map(file: YamlFile) -> OccupancyMap:
    origin = file.data.get("origin") if isinstance(file.data, dict) else None
    # Some map savers write this for a map that has no orientation.
    if isinstance(origin, list) and origin[2:] and str(origin[2]).lower().lstrip("-+.") == "nan":
        origin[2] = 0.0
    keys = validated(file, _SCHEMA)
    image = named_file(file, "image")
    grey, see_through = _read_image(image)
    mode = keys.get("mode", "trinary").lower()
    shades = np.arange(256)
    if mode == "raw":
        cells = np.where(shades <= OCCUPIED, shades, UNKNOWN).astype(np.int8)[grey]
    else:
        # Single precision, as in the map server: a shade may sit right on a threshold.
        darkness = shades.astype(np.float32) / np.float32(255)
        darkness = darkness if keys["negate"] else np.float32(1) - darkness
        low = np.float32(keys["free_thresh"])
        high = np.float32(keys["occupied_thresh"])
        between = np.full(256, UNKNOWN)
        if mode == "scale" and high > low:
            between = np.floor((darkness - low) / (high - low) * 100 + 0.5)
        values = np.select([darkness <= low, darkness >= high], [FREE, OCCUPIED], between)
        cells = values.astype(np.int8)[grey]
        cells[see_through] = UNKNOWN
    unseen = (grey == UNSEEN_GREY) & (cells == FREE)
    x, y, yaw = map(float, keys["origin"])
    resolution = float(keys["resolution"])
    return OccupancyMap(cells[::-1], unseen[::-1], resolution, x, y, yaw, (file.path, image))


def _read_image(path: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's grey from 0 to 255, and whether it is at all transparent."""
    too_large = InputError(
        f"{path}: is past the limit of {MAX_PIXELS:,} pixels. Crop or shrink it."
    )
    formats = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(path, formats=formats)
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
                grey = ((np.asarray(image).astype(np.int32) + 128) // 257).astype(np.uint8)
                return grey, np.zeros(grey.shape, np.bool_)
            pixels = np.asarray(
                (image.convert("RGBA") if "transparency" in image.info else image).convert("LA")
            )
            return pixels[..., 0], pixels[..., 1] < 255
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path}: cannot be read as an image: {error}") from None
