"""The docs' commands and snippets run as they are printed, and their links lead somewhere."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from shared_files import EXAMPLES, ROOT

from trust_planner.ros.installed import missing_ros

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *EXAMPLES.glob("*/*.md")])
BLOCK = re.compile(r"^```(bash|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
NEEDS_ROS = "<!-- needs ROS -->"


def run_page(text, folder):
    """One interpreter runs the Python blocks, and a shell for each other block between them."""
    script = ["import subprocess"]
    shown = []
    for language, code, output in BLOCK.findall(text):
        shell = f"subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        script.append(code if language == "python" else shell)
        shown += output.splitlines()
    shutil.copytree(EXAMPLES, folder / "examples")
    (folder / "page.py").write_text("\n".join(script))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with (folder / "page.out").open("w") as out:
        process = subprocess.Popen(
            [sys.executable, "page.py"],
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdout=out,
            start_new_session=True,
        )
        try:
            assert process.wait(600) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    printed = (folder / "page.out").read_text()
    assert [line for line in shown if line not in printed] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_blocks_run_as_printed(page, tmp_path):
    text = page.read_text()
    lacking = NEEDS_ROS in text and missing_ros()
    run_page(text.split(NEEDS_ROS)[0] if lacking else text, tmp_path)
    if lacking:
        pytest.skip(f"ran only up to the part that needs ROS: {lacking}")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
