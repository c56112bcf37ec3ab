import re
import signal
import subprocess
import sys
from urllib.request import urlopen

import pytest

from trust_planner.ros.installed import missing_ros


@pytest.mark.skipif(bool(missing_ros()), reason=f"{missing_ros()}")
def test_the_demo_serves_every_page_until_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "trust_planner", "demo", "--console", "--pace", "20"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        try:
            printed = ""
            while "until Ctrl-C" not in printed:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            links = re.findall(r"http://127\S+", printed)
            operator, watcher, *studies = (urlopen(link).read().decode() for link in links)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert "simulated-person" in operator
    assert "The errand is done" in watcher
    assert ["I agree" in page for page in studies] == [True, True, True]
