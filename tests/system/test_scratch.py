"""A folder with secrets in it does not outlive its process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from verifier.system.scratch import private_folder

HOLDER = """
import pathlib, sys
from verifier.system.scratch import private_folder
with private_folder() as folder:
    pathlib.Path(folder, "values.yaml").write_text("password: x")
    print(folder, flush=True)
    sys.stdin.read()
"""


def test_it_is_removed_after_use():
    with private_folder() as folder:
        assert Path(folder).stat().st_mode & 0o777 == 0o700
    assert not Path(folder).exists()


def test_it_is_removed_when_its_whole_process_group_is_killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER], text=True, start_new_session=True, **pipes) as holder:
        folder = Path(holder.stdout.readline().strip())
        assert (folder / "values.yaml").exists()
        os.killpg(holder.pid, signal.SIGKILL)
    deadline = time.monotonic() + 20
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not folder.exists()
