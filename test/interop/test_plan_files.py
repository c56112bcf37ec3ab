import pytest

from trust_planner import InputError, read_plan


@pytest.mark.parametrize(
    "log",
    [
        "ff: parsing\nff: found legal plan as follows\n\nstep 0: GO A B\n 1: GO B C\n"
        " 2: REACH-GOAL\n\ntime spent: 0.00 seconds\n   0.00 seconds total time\n",
        "; Plan found with metric 9\n0.0: (go a c) [9]\n * All goal deadlines now no later\n"
        ";;;; Solution Found\n; Cost: 2\n0.000: (go a b) [1.0]\n1.001: (go b c) [1.0]\n",
        "[t=0.1s, 10 KB] Solution found!\n[t=0.1s, 10 KB] Actual search time: 0s\n"
        "go a b (1)\ngo b c (1)\n[t=0.1s, 10 KB] Plan length: 2 step(s).\nSolution found.\n",
        "Plan computed:\n Time: (ACTION) [action Duration; action Cost]\n"
        " 0.0000: (GO A B) [D:1.00; C:1.00]\n 1.0000: (GO B C) [D:1.00; C:1.00]\n",
    ],
    ids=["ff", "optic", "fast-downward", "lpg"],
)
def test_a_log_gives_its_last_plan(log, tmp_path):
    (tmp_path / "log").write_text(log)
    assert read_plan(tmp_path / "log") == ["(go a b)", "(go b c)"]


def test_a_broken_step_in_a_log_is_not_skipped(tmp_path):
    (tmp_path / "log").write_text(";;;; Solution Found\n0: (go a b)\n1: (go b\n2: (go c d)\n")
    with pytest.raises(InputError, match="log:3"):
        read_plan(tmp_path / "log")


@pytest.mark.parametrize(
    "log",
    [
        "b (2.000 | 1.000)b (1.000 | 2.001)(G); Plan found with metric 2\n0: (go a b) [1]\n"
        "1: (go b c) [1]\n\n * All goal deadlines now no later than 2.001\n",
        "\x1b[01;34mNo analytic limits found\x1b[00m\n\x1b[00m;;;; Solution Found\n0: (go a b)\n"
        "1: (go b c)\n;;;; Solution Found\n",
        "Found new plan:\n0.0: (go a c) [9.0]\nRescheduled Plan:\n"
        "0.0: (go a b) [1]\n1: (go b c) [1]",
        "plan: \n0\t(go a b)\t5\n5.001\t(go b c)\t5\n",
    ],
    ids=["OPTIC's progress", "colours", "TFD", "an older terminal"],
)
def test_more_planners_logs(log, tmp_path):
    (tmp_path / "log").write_text(log)
    assert read_plan(tmp_path / "log") == ["(go a b)", "(go b c)"]


def test_a_log_that_is_cut_in_its_last_step_is_refused(tmp_path):
    (tmp_path / "log").write_text(";;;; Solution Found\n0: (go a b)\n1: (go b")
    with pytest.raises(InputError, match="log:3"):
        read_plan(tmp_path / "log")
