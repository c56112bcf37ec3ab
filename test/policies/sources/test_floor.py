import runpy

import numpy as np
import pytest
from PIL import Image
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy
from trust_planner.deadline import Deadline
from trust_planner.files import read_yaml
from trust_planner.policies.model import Model
from trust_planner.policies.sources.occupancy import read_map

FLOOR = EXAMPLES / "floor"


def two_rooms(shade=0):
    """6 by 3 m. The wall at x = 3 has a door from y = 1.8 to 2.7."""
    pixels = np.full((60, 120), 254)
    pixels[:, 59:61] = shade
    pixels[6:24, 59:61] = 254
    return pixels


def positions(policy):
    return np.array([policy.scene.position(state) for state in range(len(policy))])


def test_the_examples_lie_in_five_different_doors():
    doors = np.reshape(runpy.run_path(str(FLOOR / "draw_map.py"))["DOORS"], (-1, 2, 2)).mean(axis=1)
    policy = load_policy(FLOOR / "policy.yaml")
    result = explain_policy(policy)
    gaps = np.array([np.hypot(*(doors - (example.pose.x, example.pose.y)).T) for example in result])
    assert gaps.min(axis=1).max() < 0.2
    assert len(set(gaps.argmin(axis=1))) == 5
    assert (result[0].action, result[0].pose.yaw, result[0].pose.frame) == ("east", 0, "map")
    assert "not Nav2's" in result.message
    names = {"policy.yaml", "map.yaml", "map.png", "keepout.yaml", "keepout.png"}
    assert {path.name for path in policy.files} == names


def test_q_is_what_value_iteration_gives(nav2_map):
    policy = load_policy(nav2_map(two_rooms()), goals=[(5, 1), (5, 2)])
    again = Model(policy.model.transitions, policy.model.rewards, 1.0).optimal_q(Deadline())
    assert again == pytest.approx(policy.q, abs=1e-8, nan_ok=True)


def test_poses_are_in_the_map_frame_and_the_yaw_is_reported(nav2_map):
    path = nav2_map(two_rooms(), origin=[-10, 4, 0.5])
    result = explain_policy(load_policy(path, goals=[(-9, 5)]))
    assert (result[0].pose.x, result[0].pose.y) == pytest.approx((-7, 6.25), abs=0.11)
    assert abs(result[0].pose.yaw) == pytest.approx(np.pi)
    assert "yaw of 0.5" in result.message


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [100, 100, -1, -1, 0]),
        ({"occupied_thresh": 1, "free_thresh": 0}, [100, -1, -1, -1, 0]),
        ({"negate": "'0'", "free_thresh": "'0.25'"}, [100, 100, -1, 0, 0]),
        ({"negate": "true"}, [0, -1, -1, 100, 100]),
        ({"mode": "Scale", "occupied_thresh": 1, "free_thresh": 0}, [100, 80, 50, 20, 0]),
        ({"mode": "raw", "negate": 1}, [0, 51, -1, -1, -1]),
    ],
)
@pytest.mark.parametrize("suffix", ["pgm", "png", "bmp"])
def test_shades_are_read_as_the_map_server_reads_them(keys, expected, suffix, nav2_map):
    path = nav2_map([[0, 51, 128, 205, 255]], suffix=suffix, **keys)
    assert read_map(read_yaml(path)).cells.tolist() == [expected]


def test_colour_transparency_sixteen_bits_and_the_order_of_rows(nav2_map):
    colours = [[(255, 255, 255, 255)], [(255, 255, 255, 254)], [(0, 0, 255, 255)]]
    assert read_map(read_yaml(nav2_map(colours))).cells.ravel().tolist() == [100, -1, 0]
    deep = Image.fromarray(np.array([[300, 33_000, 65_535]], np.uint16))
    assert read_map(read_yaml(nav2_map(deep))).cells.tolist() == [[100, -1, 0]]


def test_slams_grey_is_not_driven_through(nav2_map):
    path = nav2_map(two_rooms(shade=205), free_thresh=0.25)
    for grey_is_free in (False, True):
        policy = load_policy(path, goals=[(5, 0.5)], grey_is_free=grey_is_free)
        x, y = positions(policy).T
        assert ((abs(x - 3) < 0.1) & (y < 1.5)).any() == grey_is_free


def test_a_mask_has_its_own_origin_and_resolution_and_may_be_graded(nav2_map):
    room = nav2_map(np.full((60, 120), 254))

    def masked(shade):
        keys = {"mode": "scale", "occupied_thresh": 1, "free_thresh": 0, "resolution": 0.5}
        mask = nav2_map(np.full((8, 2), shade), "mask", origin=[2, -0.5, 0], **keys)
        return load_policy(room, goals=[(5, 1)], keepout=mask)

    assert positions(masked(0))[:, 0].min() == pytest.approx(3.25, abs=0.051)
    assert "No goal can be reached" in masked(0).notes[-1]
    clear = masked(255)
    graded = masked(128)
    start = np.hypot(*(positions(clear) - (1, 1)).T).argmin()
    assert clear.q[start].max() - graded.q[start].max() == pytest.approx(0.5 * 5, abs=0.01)


@pytest.mark.parametrize(("radius", "cell_size"), [(0, 0.05), (0.22, 0.15)])
def test_no_step_crosses_a_thin_slanting_wall(radius, cell_size, nav2_map):
    path = nav2_map(254 * (1 - np.eye(60)))
    policy = load_policy(path, goals=[(0.6, 0.6)], robot_radius=radius, cell_size=cell_size)
    assert positions(policy).sum(axis=1).max() < 3


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "needs a goal"),
        ({"goals": [(3, 0.5)]}, "inside a wall. The nearest place"),
        ({"goals": [(2.85, 0.5)]}, "nearer to an obstacle"),
        ({"goals": [(1, 1), (30, 1)]}, "outside"),
        ({"goals": [(1, 1)], "robot_radius": 9}, "fits nowhere"),
        ({"goals": [(1, 1)], "cell_size": 1}, "through walls"),
        ({"goals": [(1, 1)], "keepout": "gone.yaml"}, "no file"),
        ({"goals": [(1, 1)], "robot_raduis": 1}, "Did you mean 'robot_radius'"),
    ],
)
def test_mistakes_are_named(keys, words, nav2_map):
    with pytest.raises(InputError, match=words):
        load_policy(nav2_map(two_rooms()), **keys)


@pytest.mark.parametrize("side", [9_000, 90_000])
def test_an_image_past_the_limit_is_refused_unread(side, nav2_map):
    path = nav2_map([[0]], suffix="pgm")
    path.with_suffix(".pgm").write_bytes(f"P5 {side} {side} 255 ".encode())
    with pytest.raises(InputError, match="limit of 64,000,000 pixels"):
        load_policy(path, goals=[(0, 0)])
