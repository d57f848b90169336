import contextlib
import os
import signal
import subprocess

import pytest
from harness import command, family


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def start():
    """Starts the program in the background. Whatever still runs when the test ends is killed."""
    started = []

    def begin(*arguments, ranks=None):
        process = subprocess.Popen(
            command(*arguments, ranks=ranks),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield begin
    for process in started:
        if process.poll() is None:
            for member in family(process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(member, signal.SIGKILL)
        process.wait()
        process.stderr.close()
