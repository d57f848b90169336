"""The scripts in slurm/, as they are, on the Slurm that with-slurm.sh starts."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, bits, capsweep, finished, steps_for, sweep, wait_until

TEXT = "channel: awgn\nsnr_db: [0, 10]\nseeds: {}\n"


def slurm(*words, **variables):
    environment = {**os.environ, **variables}
    return subprocess.check_output(words, text=True, env=environment).strip()


def submit(script, options, *arguments, **variables):
    path = ROOT / "slurm" / script
    return slurm("sbatch", "--parsable", "-o", "log", *options, path, *arguments, **variables)


def field(job, name):
    return re.findall(rf"\b{name}=(\S+)", slurm("scontrol", "show", "job", job))


def await_end(job):
    wait_until(lambda: not slurm("squeue", "-h", "-j", job), 400)


def await_log(text, times=1):
    wait_until(lambda: Path("log").exists() and Path("log").read_text().count(text) >= times)


def unbroken(name="sweep.yaml"):
    capsweep("run", name, "-o", "unbroken.h5", ranks=2)
    return bits("unbroken.h5")


@pytest.mark.parametrize("launcher", ["mpirun", "srun --mpi=pmix"])
def test_the_mpi_job_requeues_after_a_warning(launcher):
    name = sweep(TEXT.format(4), steps_for(1), "my sweep.yaml")
    job = submit("sweep.sbatch", ["-n", "2"], name, "out.h5", CAPSWEEP_LAUNCHER=launcher)
    await_log("on 2 ranks")
    wait_until(lambda: finished("out.h5"))
    early = finished("out.h5")
    slurm("scancel", "--batch", "--signal=USR1", job)
    await_end(job)
    assert "stopped: the same command resumes" in Path("log").read_text()
    assert (field(job, "JobState"), field(job, "Restarts")) == (["COMPLETED"], ["1"])
    assert early.items() <= finished("out.h5").items()
    assert bits("out.h5") == unbroken(name)


def test_the_time_limit_warns_and_restarts_are_counted():
    """With a limit this short, Slurm itself sends the warning at its next look at the job."""
    name = sweep(TEXT.format(1000), steps_for(1))
    job = submit("sweep.sbatch", ["-n", "1", "-t", "2"], name, CAPSWEEP_MAX_RESTARTS="1")
    await_end(job)
    assert (field(job, "ExitCode"), field(job, "Restarts")) == (["75:0"], ["1"])
    assert "Not requeued" in Path("log").read_text()


@pytest.mark.parametrize("script", ["sweep.sbatch", "shards.sbatch"])
def test_a_bad_sweep_is_not_requeued(script):
    job = submit(script, ["--array=0-0"], sweep("channel: awgm\n"))
    await_end(job)
    assert (field(job, "ExitCode"), field(job, "Restarts")) == (["2:0"], ["0"])


def test_the_array_requeues_merges_and_extends():
    steps = steps_for(0.7)
    job = submit("shards.sbatch", ["--array=0-2"], sweep(TEXT.format(8), steps))
    await_log("to run on 1 rank", times=3)
    slurm("scancel", "--batch", "--signal=USR1", job)
    await_end(job)
    assert set(field(job, "JobState")) == {"COMPLETED"}
    assert "1" in field(job, "Restarts")
    assert not Path("sweep.h5.shards").exists()
    first = finished()
    assert len(first) == 16

    Path("log").unlink()
    await_end(submit("shards.sbatch", ["--array=1-2"], sweep(TEXT.format(9), steps)))
    assert sum(map(int, re.findall(r"(\d+) to run", Path("log").read_text()))) == 2
    assert first.items() <= finished().items()
    assert bits() == unbroken()


def test_srun_without_mpi_names_the_cause():
    words = ["srun", "--mpi=none", "-n", "2", PROGRAM, "run", sweep()]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 2
    assert "MPI has not joined them" in done.stderr
    assert not Path("sweep.h5").exists()
