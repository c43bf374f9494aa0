"""Background work."""

import subprocess
import sys

SCRIPT = """
import threading
from exalted_mc.widgets.toolkit.background import BackgroundJob
begun = threading.Event()
BackgroundJob(print, pause=0).start(lambda stop: (begun.set(), stop.wait(), print("stopped")))
begun.wait()
"""


def test_a_job_is_stopped_and_waited_for_when_python_ends():
    assert (
        subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout == "stopped\n"
    )
