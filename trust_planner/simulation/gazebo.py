"""A floor as a Gazebo world. It names no model but the package's own robot."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined
from matplotlib.colors import to_rgb

from trust_planner.files import read_text
from trust_planner.shipped import shipped
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor
from trust_planner.simulation.robot import RADIUS


def write_world(floor: Floor, path: Path) -> Path:
    floor.need_one_level("Gazebo's world")
    template = read_text(shipped("config") / "gazebo" / "world.sdf.jinja")
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    colours = {kind: " ".join(map(str, to_rgb(code))) for kind, code in HAZARD_COLOURS.items()}
    text = environment.from_string(template).render(floor=floor, colours=colours, radius=RADIUS)
    path.write_text(text, encoding="utf-8")
    return path
