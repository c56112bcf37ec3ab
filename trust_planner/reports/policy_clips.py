"""An example as a clip: what the policy does, beside what would have happened otherwise."""

import textwrap
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from trust_planner.errors import InputError
from trust_planner.policies.episodes import Simulation
from trust_planner.policies.explanation import Example, Run, counted
from trust_planner.policies.load import Source
from trust_planner.reports.policy_colours import CHOSEN, INK, OTHER, outcome_colour

_SIZE = (460, 340)
_STEPS_BEFORE = 16
_STEPS_AFTER = 64
_STEPS_AT_THE_END = 24
_WARM_UP = 10
"""Steps that are drawn and dropped: LunarLander's exhaust fades only while it is drawn."""
_BAND_HEIGHT = 44


@dataclass(frozen=True, eq=False)
class Clip:
    runs: tuple[Run, ...]
    step: int
    times: list[int]
    frames: list[dict[int, Image.Image]]
    """For each run, the picture after so many steps."""
    steps_per_second: float

    @property
    def moment(self) -> str:
        """A step is called a decision only where another is shown beside it."""
        return "the decision" if self.runs[1:] else "the moment described"

    def frame(self, run: int, time: int) -> Image.Image:
        return self.frames[run][min(time, len(self.runs[run].actions))]


def clip_of(source: Source, example: Example) -> Clip | None:
    """None unless the example comes from an environment that draws, and repeats, its episodes."""
    rollouts = getattr(getattr(source, "scene", None), "rollouts", None)
    if rollouts is None or example.step is None or not example.runs or drawing_obstacle(source):
        return None
    return _clip(rollouts.simulation, example.runs, example.step)


def drawing_obstacle(source: Source) -> str:
    """Why an environment that offers pictures cannot draw them here; or nothing."""
    outcomes = getattr(source, "outcomes", None)
    return _drawing_obstacle(outcomes.simulation) if outcomes else ""


@lru_cache(maxsize=4)
def _drawing_obstacle(simulation: Simulation) -> str:
    try:
        with simulation.environment.opened(render_mode="rgb_array") as env:
            try:
                env.reset(seed=0)
                env.render()
            except NotImplementedError:
                return ""
            except Exception as error:  # OpenGL and its bindings raise kinds of their own
                cause = textwrap.shorten(str(error), 160)
                remedy = ""
                if hasattr(env.unwrapped, "mujoco_renderer"):
                    remedy = " Without a display, install libosmesa6 and set MUJOCO_GL=osmesa."
                return f"The environment cannot draw, so there are no clips: {cause}.{remedy}"
    except InputError:  # it takes no `render_mode`
        pass
    return ""


@lru_cache(maxsize=5)
def _clip(simulation: Simulation, runs: tuple[Run, ...], step: int) -> Clip | None:
    ends = [len(run.actions) for run in runs]
    shown = set(range(max(0, step - _STEPS_BEFORE), min(step + _STEPS_AFTER, max(ends)) + 1))
    for end in ends:
        shown.update(range(max(step, end - _STEPS_AT_THE_END), end + 1))
    stride = 2 if len(shown) > 60 else 1
    times = sorted({time for time in shown if (time - step) % stride == 0} | set(ends))
    frames = []
    try:
        for run in runs:
            with simulation.environment.opened(render_mode="rgb_array") as env:
                pictures = _pictures(simulation, env, run, times)
                steps_per_second = env.metadata.get("render_fps") or 4
            if pictures is None:
                return None
            frames.append(pictures)
    except (InputError, NotImplementedError):  # it has no way of drawing
        return None
    return Clip(runs, step, times, frames, steps_per_second)


def _pictures(
    simulation: Simulation, env: Any, run: Run, times: list[int]
) -> dict[int, Image.Image] | None:
    """None if the environment draws nothing, or the run goes otherwise this time."""
    warm_up = _WARM_UP
    if hasattr(env.unwrapped, "mujoco_renderer"):
        _set_up_mujoco(env.unwrapped)
        warm_up = 1
    drawn = {time - back for time in times for back in range(warm_up)}
    pictures = {}
    total = 0.0
    env.reset(seed=run.seed)
    for time in range(len(run.actions) + 1):
        if time in drawn:
            pixels = env.render()
            if pixels is None:
                return None
            if time in times:
                pictures[time] = _fitted(Image.fromarray(np.array(pixels, np.uint8)))
        if time < len(run.actions):
            total += env.step(simulation.actions.native(run.actions[time]))[1]
    return pictures if np.isclose(total, run.total) else None


def _set_up_mujoco(env: Any) -> None:
    """Gymnasium 1.4's default camera stands still, so the robot would soon be out of sight."""
    cameras = [env.model.camera(number).name for number in range(env.model.ncam)]
    if env.mujoco_renderer.camera_id == -1 and "track" in cameras:
        env.mujoco_renderer.camera_id = cameras.index("track")
    # Without a graphics card these take most of the time.
    env.model.light_castshadow[:] = False
    env.model.mat_reflectance[:] = 0


def _fitted(image: Image.Image) -> Image.Image:
    scale = min(_SIZE[0] / image.width, _SIZE[1] / image.height)
    size = (max(1, round(scale * image.width)), max(1, round(scale * image.height)))
    style = Image.Resampling.NEAREST if scale > 1 else Image.Resampling.BILINEAR
    return image.convert("RGB").resize(size, style)


def example_gif(source: Source, example: Example) -> bytes | None:
    """It halts at the decision, before each cut, and at the end."""
    clip = clip_of(source, example)
    if not clip:
        return None
    font = ImageFont.truetype(findfont("DejaVu Sans"), 14)
    pictures = [_composed(clip, time, font) for time in clip.times]
    # Half speed at most: at fifty steps a second a decision is over before it is seen.
    step_milliseconds = 1000 / min(clip.steps_per_second, 25)
    pauses = [500 if gap > 2 else max(60, gap * step_milliseconds) for gap in np.diff(clip.times)]
    pauses.append(3000)
    pauses[clip.times.index(clip.step)] = 1800
    sample = [*pictures[:: 1 + len(pictures) // 5], pictures[-1]]
    colours = Image.fromarray(np.vstack([np.asarray(picture) for picture in sample]))
    palette = colours.quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (
        picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures
    )
    file = BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0, optimize=False
    )
    return file.getvalue()


def _composed(clip: Clip, time: int, font: ImageFont.FreeTypeFont) -> Image.Image:
    """The runs side by side, each between a band with its label and a band with its status."""
    height = clip.frame(0, time).height
    width = _SIZE[0] + 8
    picture = Image.new("RGB", (width * len(clip.runs), height + 2 * _BAND_HEIGHT), "white")
    draw = ImageDraw.Draw(picture)

    def band(text: str, left: int, top: int, colour: str | None) -> None:
        if colour:
            draw.rectangle((left, top, left + _SIZE[0] - 1, top + _BAND_HEIGHT - 1), colour)
        lines = "\n".join(textwrap.wrap(text, 56, max_lines=2))
        middle = (left + _SIZE[0] // 2, top + _BAND_HEIGHT // 2)
        ink = "white" if colour else INK
        draw.multiline_text(middle, lines, ink, font, anchor="mm", align="center")

    steps_since = time - clip.step
    bottom = _BAND_HEIGHT + height
    for number, (run, colour) in enumerate(zip(clip.runs, (CHOSEN, OTHER), strict=False)):
        left = number * width + 4
        frame = clip.frame(number, time)
        picture.paste(frame, (left + (_SIZE[0] - frame.width) // 2, _BAND_HEIGHT))
        band(run.label, left, 0, colour)
        if time >= len(run.actions):  # a crash can look much like a landing
            band(
                f"It ends {run.result}",
                left,
                bottom,
                outcome_colour(run.has_failed, run.is_time_out),
            )
        elif steps_since == 0:
            band(f"{clip.moment.capitalize()} is now", left, bottom, INK)
        else:
            side = "after" if steps_since > 0 else "before"
            band(f"{counted(abs(steps_since), 'step')} {side} {clip.moment}", left, bottom, None)
    return picture
