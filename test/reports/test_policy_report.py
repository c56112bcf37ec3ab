import math
from io import BytesIO

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from shared_files import EXAMPLES

from trust_planner import explain_policy, load_policy, policy_from_function
from trust_planner.policies.sources.tabular import policy_from_arrays
from trust_planner.reports.policy_clips import clip_of, example_gif
from trust_planner.reports.policy_colours import CHOSEN, HARM, OTHER, TIME_OUT
from trust_planner.reports.policy_pictures import example_png, explanation_png, overview_png
from trust_planner.reports.policy_report import policy_report
from trust_planner.reports.policy_text import policy_text
from trust_planner.reports.policy_views import panels_of


def has_colour(png, colour):
    pixels = np.asarray(Image.open(BytesIO(png)).convert("RGB"))
    return (pixels == np.round(255 * np.array(to_rgb(colour)))).all(axis=2).sum() > 20


def test_a_map_shows_the_chosen_and_the_worst_action():
    policy = load_policy(EXAMPLES / "floor" / "policy.yaml")
    result = explain_policy(policy, estimate=False)
    for png in (overview_png(policy, result), example_png(policy, result[0])):
        assert has_colour(png, CHOSEN)
        assert has_colour(png, OTHER)


def test_an_environment_shows_its_frames_before_and_after():
    pytest.importorskip("gymnasium")
    pytest.importorskip("pygame")
    policy = load_policy(EXAMPLES / "gymnasium" / "cliff.yaml", episodes=2)
    result = explain_policy(policy, budget=1)
    before, after = (panel.args[0] for panel in panels_of(policy, result[0]))
    changed = np.flatnonzero((before != after).any(axis=(0, 2))) * 12 // before.shape[1]
    assert set(changed) == {result[0].index % 12, result[0].index % 12 + 1}
    assert has_colour(explanation_png(policy, result), CHOSEN)


@pytest.mark.parametrize("shape", [(), (3,), (40,), (8, 8), (3, 8, 8)])
def test_any_logged_observation_can_be_drawn(shape):
    rng = np.random.default_rng(0)
    policy = policy_from_arrays(q=rng.random((9, 30)), observations=rng.random((9, *shape)))
    assert has_colour(explanation_png(policy, explain_policy(policy, budget=1)), CHOSEN)


def test_a_clip_shows_the_state_and_then_two_endings():
    pytest.importorskip("onnxruntime")
    pytest.importorskip("pygame")
    policy = load_policy(EXAMPLES / "cartpole" / "policy.yaml", episodes=2)
    result = explain_policy(policy, budget=1, time_limit=math.inf)
    clip = clip_of(policy, result[0])
    before, other = (np.asarray(clip.frame(run, clip.step)) for run in (0, 1))
    assert np.array_equal(before, other)
    cart = np.flatnonzero(before[233].max(axis=1) < 30).mean()
    assert (cart - 230) / 460 * 4.8 == pytest.approx(result[0].observation[0], abs=0.03)
    assert clip.frame(0, 500) != clip.frame(1, 500)
    assert Image.open(BytesIO(example_gif(policy, result[0]))).n_frames > 20
    page = policy_report(policy, result)
    assert page.index("It scored 500") < page.index("data:image/gif")


def test_exhaust_fades_as_it_does_when_every_step_is_drawn():
    gymnasium = pytest.importorskip("gymnasium")
    pytest.importorskip("Box2D")
    policy = policy_from_function(
        lambda seen: np.where(seen[:, 3] < -0.3, 2, 0), environment="LunarLander-v3", episodes=1
    )
    example = max(explain_policy(policy), key=lambda example: example.step)
    env = gymnasium.make("LunarLander-v3", render_mode="rgb_array")
    env.reset(seed=0)
    for action in example.runs[0].actions:
        env.step(action)
        last = env.render()
    clip = clip_of(policy, example)
    shown = clip.frame(0, len(example.runs[0].actions))
    expected = Image.fromarray(last).resize(shown.size, Image.Resampling.BILINEAR)
    assert np.abs(np.int16(shown) - np.int16(expected)).mean() < 0.05


def test_users_text_stays_text():
    name = "<script>$\\frac$\x1b[2J"
    policy = policy_from_arrays(q=[[0, 1]], state_names=[name], action_names=[name, "{{ 7*7 }}"])
    result = explain_policy(policy)
    page = policy_report(policy, result)
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "{{ 7*7 }}" in page
    assert "\x1b" not in policy_text(result)


def test_the_page_opens_with_a_verdict_and_tells_a_crash_from_a_time_out():
    robots = pytest.importorskip("simulated_robots")
    failures = {"<b>hit</b>": {"info": "crashed"}, "stall": "truncated"}
    policy = robots.in_corridor(failures=failures)
    page = policy_report(policy, explain_policy(policy, max_failure_rate=0.05, time_limit=math.inf))
    in_order = ["fails in about 1 run in 9.", "22 of 200", "Not passed", "Where it goes wrong"]
    assert sorted(in_order, key=page.index) == in_order
    assert f'{HARM}"><span class="sign">✖</span>&lt;b&gt;hit' in page
    assert f'{TIME_OUT}"><span class="sign">◷</span>stall' in page
    assert "<b>hit" not in page


def test_an_environment_that_cannot_draw_costs_only_its_clips():
    robots = pytest.importorskip("simulated_robots")

    class WithoutDisplay(robots.Corridor):
        def __init__(self, render_mode=None):
            super().__init__()

        def render(self):
            raise RuntimeError("no OpenGL context")

    policy = policy_from_function(robots.straight_on, environment=WithoutDisplay, episodes=10)
    page = policy_report(policy, explain_policy(policy, budget=2, time_limit=math.inf))
    assert "cannot draw, so there are no clips: no OpenGL context" in page
    assert page.count("Where it goes wrong") == 2
