"""Draw the floor plan and its keep-out mask, in the format of Nav2's map server."""

from pathlib import Path

import numpy as np
from PIL import Image

RESOLUTION = 0.05
ORIGIN = (-1.0, -1.0)
FREE = 254
WALL = 0
UNSEEN = 205

# Rectangles in metres, as (left, bottom, right, top).
BUILDING = (0, 0, 20, 12)
WALLS = [
    *[(0, 0, 20, 0.15), (0, 11.85, 20, 12), (0, 0, 0.15, 12), (19.85, 0, 20, 12)],
    *[(0, 4.8, 14, 4.95), (0, 7.05, 14, 7.2), (14, 0, 14.15, 12)],  # the corridor, and the store
    *[(4.6, 0, 4.75, 4.8), (9.3, 0, 9.45, 4.8), (7, 7.2, 7.15, 12)],  # between the offices
    *[(16, 3, 20, 3.6), (16, 8.4, 20, 9), (1.5, 9, 4.5, 10.2), (6, 1.2, 8, 2.2)],  # shelves, tables
]
DOORS = [
    *[(2.9, 4.8, 3.8, 4.95), (7.6, 4.8, 8.5, 4.95), (10.2, 4.8, 11.1, 4.95)],
    *[(5.2, 7.05, 6.1, 7.2), (12, 7.05, 12.9, 7.2), (14, 5.5, 14.15, 6.5)],
]
KEEP_OUT = [((17, 9, 20, 12), 0), ((9, 9, 11.5, 12), 140)]  # a forbidden bay, and a graded one


def paint(image, rectangle, shade, resolution=RESOLUTION):
    corners = (np.reshape(rectangle, (2, 2)) - ORIGIN) / resolution
    (left, bottom), (right, top) = corners.round().astype(int)
    image[bottom:top, left:right] = shade


def main():
    folder = Path(__file__).parent
    floor = np.full((280, 440), UNSEEN, np.uint8)
    for rectangles, shade in (([BUILDING], FREE), (WALLS, WALL), (DOORS, FREE)):
        for rectangle in rectangles:
            paint(floor, rectangle, shade)
    Image.fromarray(floor[::-1]).save(folder / "map.png")
    mask = np.full((140, 220), 255, np.uint8)
    for rectangle, shade in KEEP_OUT:
        paint(mask, rectangle, shade, 2 * RESOLUTION)
    Image.fromarray(mask[::-1]).save(folder / "keepout.png")


if __name__ == "__main__":
    main()
