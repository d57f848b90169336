"""Times the task farm: its cost per job, its speed-up on two ranks and how busy it keeps the cores.

    python3 tests/bench/farm.py [overhead] [ranks] [speedup] [busy]

It exits with 1 if a figure misses its target. `speedup` and `busy` need a quiet machine.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("CAPSWEEP", str(ROOT / "build/capsweep"))
TINY = """input: gaussian
estimator: {name: mine, hidden: [8]}
train: {steps: 2, batch: 16, warmup: 0}
eval: {samples: 64}
"""


@dataclass
class Usage:
    wall: float
    cpu: float  # of every process
    megabytes: float  # of the largest process


def start(*words: str, ranks: int = 0) -> subprocess.Popen[bytes]:
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return subprocess.Popen([*launcher, PROGRAM, *words], stdout=subprocess.DEVNULL)


def measure(*words: str, ranks: int = 0) -> Usage:
    began = time.monotonic()
    process = start(*words, ranks=ranks)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"capsweep {' '.join(words)} failed")
    return Usage(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def sweep(name: str, last_snr_db: float, step: float, seeds: int, rest: str = "") -> str:
    axis = f"{{from: 0, to: {last_snr_db}, step: {step}}}"
    Path(f"{name}.yaml").write_text(f"channel: awgn\nsnr_db: {axis}\nseeds: {seeds}\n{rest}")
    return f"{name}.yaml"


def column(path: str, name: str) -> list[str]:
    text = subprocess.check_output([PROGRAM, "export", path], text=True)
    return [row[name] for row in csv.DictReader(text.splitlines())]


def computing_seconds(path: str) -> float:
    return sum(map(float, column(path, "seconds")))


def report(what: str, value: float, unit: str = "", least: float = 0, most: float = 0) -> bool:
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    met = value >= least and (not most or value <= most)
    print(f"{what:<52}{value:9.3f} {unit:<3} {target}{'' if met else '  MISSED'}", flush=True)
    return met


def overhead() -> list[bool]:
    met = []
    for count in (10_000, 100_000):
        name, out = sweep(str(count), (count // 100 - 1) / 100, 0.01, 100, TINY), f"{count}.h5"
        run = measure("run", name, "--quiet")
        each = 1e3 * (run.wall - computing_seconds(out)) / count
        met.append(report(f"{count} jobs: dispatch and storage, a job", each, "ms", most=3))
        report(f"{count} jobs: run", run.wall, "s")
        report(f"{count} jobs: memory of rank 0", run.megabytes, "MB")
        report(f"{count} jobs: file", Path(out).stat().st_size / 1e6, "MB")
        for words in (["plan", name], ["status", out], ["run", name, "--quiet"]):
            label = "resume" if words[0] == "run" else words[0]
            met.append(report(f"{count} jobs: {label}", measure(*words).wall, "s", most=2))
        for words in (["summary", out], ["export", out], ["merge", out, "-o", "copy.h5"]):
            report(f"{count} jobs: {words[0]}", measure(*words).wall, "s")
        Path("copy.h5").unlink()
    return met


def ranks() -> list[bool]:
    """Rank 0's own process is the master. The jobs that it takes itself are counted against it."""
    count, name = 20_000, sweep("many", 19, 1, 1000, TINY)
    measure("run", name, "-o", "one.h5", "--quiet")
    launcher = start("run", name, "--quiet", ranks=64)
    lock, ticks = Path("many.h5.lock"), []
    while launcher.poll() is None:
        time.sleep(0.02)
        try:
            fields = Path(f"/proc/{lock.read_text().split()[0]}/stat").read_text().split()
            ticks.append(int(fields[13]) + int(fields[14]))
        except (OSError, IndexError):
            continue
    seconds = (ticks[-1] - ticks[0]) / os.sysconf("SC_CLK_TCK")
    report("CPU time of the master, a job", 1e3 * seconds / count, "ms")
    same = column("one.h5", "estimate_nats") == column("many.h5", "estimate_nats")
    return [report("64 ranks give the bits of one", same and not launcher.returncode, least=1)]


def speedup() -> list[bool]:
    name = sweep("default", 30, 10, 6)
    one, two = (measure("run", name, "-o", f"{n}.h5", "--quiet", ranks=n).wall for n in (1, 2))
    return [report("24 default jobs: two ranks against one", one / two, "x", least=1.85)]


def busy() -> list[bool]:
    run = measure("run", sweep("busy", 36, 1, 10), "--quiet", ranks=2)
    share = 100 * min(computing_seconds("busy.h5"), run.cpu) / (2 * run.wall)
    return [report("370 default jobs: two cores spent inside jobs", share, "%", least=95)]


def main() -> int:
    studies = {study.__name__: study for study in (overhead, ranks, speedup, busy)}
    chosen = sys.argv[1:] or list(studies)
    if not set(chosen) <= set(studies):
        sys.exit(__doc__)
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return int(not all([met for name in chosen for met in studies[name]()]))


if __name__ == "__main__":
    sys.exit(main())
