"""Gymnasium environments: making one, with its wrappers."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from trust_planner.errors import InputError
from trust_planner.policies.sources.keys import POSITIVE, TEXT, import_extra

MAX_EPISODES = 1_000_000
ENVIRONMENT_KEYS = {"environment": TEXT, "environment_options": {"type": "object"}}
EPISODE_KEYS = {
    "episodes": {"type": "integer", "minimum": 1, "maximum": MAX_EPISODES},
    "seed": {"type": "integer", "minimum": 0, "maximum": 2**32},
    "failures": {"type": "object"},
    "parallel": {"type": "boolean"},
    "step_seconds": POSITIVE,
}
_WRAPPERS = {"type": "array", "items": {"type": ["string", "object"], "maxProperties": 1}}
ROLLOUT_KEYS = {**ENVIRONMENT_KEYS, **EPISODE_KEYS, "wrappers": _WRAPPERS}
_PACKAGES = {
    "ale_py": ("ALE/",),
    "highway_env": ("highway", "merge", "roundabout", "intersection", "parking", "racetrack"),
    "minigrid": ("MiniGrid", "BabyAI"),
}
"""Their environments are registered only once they are imported."""


@dataclass(frozen=True)
class Environment:
    maker: Any
    """An id, a class or function that takes the options, or an instance, which is used as it is."""
    options: dict[str, Any] = field(default_factory=dict)
    wrappers: Sequence[Any] = ()

    @property
    def name(self) -> str:
        maker = getattr(getattr(self.maker, "spec", None), "id", self.maker)
        return str(getattr(maker, "__name__", maker))

    @property
    def can_be_made_again(self) -> bool:
        return isinstance(self.maker, str) or callable(self.maker)

    def failure(self, error: Exception, when: str) -> InputError:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return InputError(
            f"the environment '{self.name}' failed {when}, in {place.filename}:{place.lineno}: "
            f"{type(error).__name__}: {error}"
        )

    @contextmanager
    def opened(self, **options: Any) -> Iterator[Any]:
        # Frames are drawn in memory, with no window, sound or greeting on standard output.
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
        if os.environ.get("SDL_VIDEODRIVER", "dummy") == "dummy":  # highway-env would draw nothing
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
        gymnasium = import_extra("gymnasium", "gym")
        # MuJoCo would try to open a window. It is set only now, since MuJoCo cannot be imported
        # with a back end that is not installed.
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if "render_mode" in options and "mujoco" in sys.modules and not has_display:
            os.environ.setdefault("MUJOCO_GL", "egl")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                env = self._made(gymnasium, self.options | options)
            except Exception as error:  # an environment's constructor may raise anything
                raise InputError(f"the environment '{self.name}' cannot be made: {error}") from None
            try:
                yield env
            except gymnasium.error.DependencyNotInstalled as error:
                raise InputError(
                    f"the environment '{self.name}' needs a library: {error}"
                ) from None
            finally:
                if self.can_be_made_again:
                    env.close()

    def _made(self, gymnasium: Any, options: dict[str, Any]) -> Any:
        if callable(self.maker):
            env = self.maker(**options)
        elif not isinstance(self.maker, str):
            env = self.maker
        else:
            for package, stems in _PACKAGES.items():
                if self.name.startswith(stems):
                    with suppress(ImportError):
                        import_module(package)
            env = gymnasium.make(self.maker, **({"disable_env_checker": True} | options))
        for entry in self.wrappers:
            wrapper = entry
            settings: dict[str, Any] = {}
            if isinstance(entry, dict):
                [(wrapper, settings)] = entry.items()
            if isinstance(wrapper, str):
                wrapper = _wrapper_class(gymnasium, wrapper)
            env = wrapper(env, **(settings or {}))
        return env


def _wrapper_class(gymnasium: Any, name: str) -> Any:
    module, _, last = name.replace(":", ".").rpartition(".")
    found = getattr(import_module(module or "gymnasium.wrappers"), last, None)
    if not (isinstance(found, type) and issubclass(found, gymnasium.Wrapper)):
        raise InputError(f"'{name}' is no Gymnasium wrapper. Write it as package.module.Class.")
    return found


def environment_in(keys: Mapping[str, Any]) -> Environment:
    options = keys.get("environment_options") or {}
    wrappers = keys.get("wrappers") or ()
    return Environment(keys["environment"], options, tuple(wrappers))
