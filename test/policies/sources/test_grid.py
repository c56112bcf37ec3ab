import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy
from trust_planner.policies.sources import grid

TEXT = (EXAMPLES / "grids" / "worlds.yaml").read_text()


def explained(tmp_path, text):
    (tmp_path / "w.yaml").write_bytes(text.encode())
    return explain_policy(load_policy(tmp_path / "w.yaml")).examples


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "  \n\n"),
        TEXT.replace("wwYYYYw", "w w Y Y Y Y w"),
    ],
    ids=["windows", "blank lines", "spaced cells"],
)
def test_a_file_as_people_save_it_reads_the_same(text, tmp_path):
    assert explained(tmp_path, text) == explained(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("wwYYYYw", "wwYYYY", "row 1 of 'ridge' has 6 cells"),
        ("wwYYYYw", "wwYyYYw", "'y' at ridge:1,3 is not a surface"),
        ("ridge: |", "ridge:", "run together"),
        ("discount:", "discuont:", "Did you mean 'discount'"),
        ("0.99", ".nan", "must be a number"),
        ("0.99", "1", "discount"),
        ("  a: {", "  aa: {", "one visible character"),
    ],
)
def test_mistakes_are_named_with_their_line(old, new, words, tmp_path):
    with pytest.raises(InputError, match=rf"w\.yaml:\d+: .*{words}"):
        explained(tmp_path, TEXT.replace(old, new))


def test_too_many_cells_are_refused(tmp_path):
    rows = ("    " + "w" * 2001 + "\n") * 2000
    with pytest.raises(InputError, match=f"{grid.MAX_CELLS:,} cells"):
        explained(tmp_path, f"{TEXT}  large: |\n{rows}")
