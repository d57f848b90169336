"""Drives the built program for the tests in tests/cli and tests/slurm."""

import csv
import io
import os
import subprocess
import time
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("CAPSWEEP", str(ROOT / "build/capsweep"))
os.environ.setdefault("OMPI_MCA_pml", "ob1")  # starts sooner
os.environ.setdefault("OMPI_MCA_btl", "self,vader")  # probing for networks takes over a second


def settings(steps=2):
    return (
        "input: gaussian\nestimator: {name: mine, hidden: [8]}\n"
        f"train: {{steps: {steps}, batch: 16, warmup: 0}}\neval: {{samples: 64}}\n"
    )


def sweep(text="channel: awgn\nsnr_db: [0, 10]\nseeds: 3\n", steps=2, name="sweep.yaml"):
    """Writes a sweep of very small jobs into the current folder."""
    Path(name).write_text(text + settings(steps))
    return name


def command(*arguments, ranks=None):
    launcher = ["mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return [*launcher, PROGRAM, *map(str, arguments)]


def capsweep(*arguments, code=0, ranks=None, timeout=300, **options):
    done = subprocess.run(
        command(*arguments, ranks=ranks), capture_output=True, text=True, timeout=timeout, **options
    )
    assert done.returncode == code, done.stderr
    return done


def table(*arguments):
    return list(csv.DictReader(io.StringIO(capsweep(*arguments).stdout, newline="")))


def jobs(path="sweep.h5"):
    return table("export", path)


def statuses(path="sweep.h5"):
    with h5py.File(path) as file:
        return list(file["jobs/status"].asstr()[:])


def finished(path="sweep.h5"):
    """The time that each done job took, by id. It would change if the job ran again."""
    with h5py.File(path) as file:
        done = file["jobs/status"][:] == b"done"
        return dict(zip(file["jobs/id"][:][done], file["jobs/seconds"][:][done], strict=True))


def bits(path="sweep.h5"):
    """Every byte of every job's results, by id, apart from its time and its row numbers."""
    apart = {"seconds", "checksum", "configuration"}
    with h5py.File(path) as file:
        columns = {
            f"{group}/{name}": data[:]
            for group in ("jobs", "traces", "histograms", "mass_points", "growth")
            for name, data in file[group].items()
            if name not in apart
        }
    return {
        job: {name: data[row].tobytes() for name, data in columns.items()}
        for row, job in enumerate(columns["jobs/id"])
    }


def steps_for(seconds):
    """How many steps make a job of about this length, on this machine and in this build."""
    capsweep("run", sweep("channel: awgn\nsnr_db: 0\n", 1000, "pace.yaml"))
    return max(int(1000 * seconds / float(jobs("pace.h5")[0]["seconds"])), 2)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def children(process):
    try:
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return []
    return [int(child) for text in lists for child in text.split()]


def family(process):
    return [process, *(each for child in children(process) for each in family(child))]
