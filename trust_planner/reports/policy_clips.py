"""An example as a clip: what the policy does, beside what would have happened otherwise."""

import textwrap
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from trust_planner.errors import InputError
from trust_planner.policies.explanation import Example, Run, counted
from trust_planner.policies.load import Source
from trust_planner.policies.rollouts import Rollouts
from trust_planner.policies.spaces import ActionSpace

CHOSEN, OTHER, PLAIN, INK = "#0b62c4", "#8e1fa8", "#a9b4c2", "#1c2430"
BAD, _GOOD = "#c62828", "#14823b"
_SIZE = (460, 340)
# steps
_BEFORE = 16
_AFTER = 64
_AT_THE_END = 24
_WARM_UP = 10
"""Steps that are drawn and dropped: LunarLander's exhaust fades only while it is drawn."""
_BAND = 44


@dataclass(frozen=True, eq=False)
class Clip:
    runs: tuple[Run, ...]
    step: int
    times: list[int]
    frames: list[dict[int, Image.Image]]
    """For each run, the picture after so many steps."""
    steps_per_second: float

    def frame(self, run: int, time: int) -> Image.Image:
        return self.frames[run][min(time, len(self.runs[run].actions))]


def clip_of(source: Source, example: Example) -> Clip | None:
    """None unless the example comes from an environment that draws, and repeats, its episodes."""
    rollouts = getattr(getattr(source, "scene", None), "rollouts", None)
    if rollouts is None or example.step is None or not example.runs:
        return None
    return _clip(rollouts, example.runs, example.step)


@lru_cache(maxsize=5)
def _clip(rollouts: Rollouts, runs: tuple[Run, ...], step: int) -> Clip | None:
    ends = [len(run.actions) for run in runs]
    shown = set(range(max(0, step - _BEFORE), min(step + _AFTER, max(ends)) + 1))
    shown |= {time for end in ends for time in range(max(step, end - _AT_THE_END), end + 1)}
    stride = 1 + (len(shown) > 60)
    times = sorted({time for time in shown if (time - step) % stride == 0} | set(ends))
    drawn = {time - back for time in times for back in range(_WARM_UP)}
    frames = []
    try:
        for run in runs:
            with rollouts.environment.opened(render_mode="rgb_array") as env:
                env.reset(seed=run.seed)
                pictures = {}
                total = 0.0
                space = ActionSpace.of_space(env.action_space)
                for time, action in enumerate((*run.actions, None)):
                    if time in drawn and (pixels := env.render()) is None:
                        return None
                    if time in times:
                        pictures[time] = _fitted(Image.fromarray(np.array(pixels, np.uint8)))
                    total += 0 if action is None else env.step(space.native(action))[1]
                rate = env.metadata.get("render_fps") or 4
            if not np.isclose(total, run.total):
                return None
            frames.append(pictures)
    except (InputError, NotImplementedError):  # it has no way of drawing
        return None
    return Clip(runs, step, times, frames, rate)


def _fitted(image: Image.Image) -> Image.Image:
    scale = min(_SIZE[0] / image.width, _SIZE[1] / image.height)
    size = (max(1, round(scale * image.width)), max(1, round(scale * image.height)))
    style = Image.Resampling.NEAREST if scale > 1 else Image.Resampling.BILINEAR
    return image.convert("RGB").resize(size, style)


def example_gif(source: Source, example: Example) -> bytes | None:
    """It halts at the decision, before each cut, and at the end."""
    if not (clip := clip_of(source, example)):
        return None
    font = ImageFont.truetype(findfont("DejaVu Sans"), 14)
    pictures = [_composed(clip, time, font) for time in clip.times]
    # Half speed at most: at fifty steps a second a decision is over before it is seen.
    gaps = np.diff(clip.times)
    pauses = [
        500 if gap > 2 else max(60, 1000 * gap / min(clip.steps_per_second, 25)) for gap in gaps
    ]
    pauses.append(3000)
    pauses[clip.times.index(clip.step)] = 1800
    sample = np.vstack(
        [np.asarray(it) for it in (*pictures[:: 1 + len(pictures) // 5], pictures[-1])]
    )
    palette = Image.fromarray(sample).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (it.quantize(palette=palette, dither=Image.Dither.NONE) for it in pictures)
    file = BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0, optimize=False
    )
    return file.getvalue()


def _composed(clip: Clip, time: int, font: ImageFont.FreeTypeFont) -> Image.Image:
    height = clip.frame(0, time).height
    width = _SIZE[0] + 8
    picture = Image.new("RGB", (width * len(clip.runs), height + 2 * _BAND), "white")
    draw = ImageDraw.Draw(picture)

    def write(text: str, left: int, top: int, colour: str) -> None:
        lines = "\n".join(textwrap.wrap(text, 56, max_lines=2))
        place = (left + _SIZE[0] // 2, top + _BAND // 2)
        draw.multiline_text(place, lines, colour, font, anchor="mm", align="center")

    for number, (run, colour) in enumerate(zip(clip.runs, (CHOSEN, OTHER), strict=False)):
        left = number * width + 4
        frame = clip.frame(number, time)
        picture.paste(frame, (left + (_SIZE[0] - frame.width) // 2, _BAND))
        draw.rectangle((left, 0, left + _SIZE[0] - 1, _BAND - 1), colour)
        write(run.label, left, 0, "white")
        is_over = time >= len(run.actions)
        gone = time - clip.step
        status = f"{counted(abs(gone), 'step')} {'after' if gone > 0 else 'before'} the decision"
        band = (left, _BAND + height, left + _SIZE[0] - 1, height + 2 * _BAND - 1)
        if is_over:  # a crash can look much like a landing
            status = f"It ends in {run.result}"
            draw.rectangle(band, BAD if run.has_failed else _GOOD)
        elif not gone:
            status = "The decision is now"
            draw.rectangle(band, INK)
        write(status, left, _BAND + height, "white" if is_over or not gone else INK)
    return picture
