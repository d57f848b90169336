"""Runs the examples of the README and the manual at a small size, and follows their links.

A block is saved under the file name in the paragraph before it, as in "Save this as `my.c`".
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from harness import ROOT, capsweep, jobs, statuses

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)(```+|~~~+) *(\w*).*\n((?:.*\n)*?) *\2 *$", re.MULTILINE)

UNRUNNABLE_LANGUAGES = {
    "text": "it shows output or a diagram",
    "matlab": "it needs a display; tests/analysis runs the function that it calls",
}
UNRUNNABLE_COMMANDS = {
    r"make deps\b": "it installs system packages",
    r"make test\b": "it would run this test again",
    r"make (un)?install\b": "it writes to a prefix; tests/analysis installs in a scratch one",
    r"make (validate|bench)\b": "it takes from minutes to hours",
    r"micromamba ": "it downloads a whole environment",
    r"sbatch ": "it needs Slurm; `make test-slurm` submits both scripts",
}
# The library may have been built with sanitizers, and the scratch folder has no Makefile.
PRELUDE = f"""
cc() {{ command ${{CC:-cc}} $CFLAGS "$@"; }}
make() {{ command make -j1 -C '{ROOT}' "$@"; }}
"""


class Block(NamedTuple):
    where: str
    language: str
    text: str
    file: str | None


def blocks(page):
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        before, language = text[: found.start()], found[3]
        names = re.findall(rf"`([\w-]+\.{language})`", before.rstrip().rpartition("\n\n")[2])
        line = before.count("\n") + 1
        body = re.sub(rf"(?m)^{found[1]}", "", found[4])
        yield Block(f"{page.name}:{line}", language, body, names[-1] if names else None)


def shrink(text):
    sweep = yaml.safe_load(text)
    small = {"train": {"steps": 4}, "eval": {"samples": 640, "batches": 2}}
    for key in small:
        sweep.setdefault(key, {})
    for part in (sweep, *sweep.get("experiments", [])):
        part["seeds"] = 1
        for key in small.keys() & part.keys():
            for values in part[key] if isinstance(part[key], list) else [part[key]]:
                values.update(small[key])
    return yaml.safe_dump(sweep)


def call(where, *command, **variables):
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, f"{where}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A user's home: capsweep installed in ~/.local, and the source folder after a small demo."""
    home = tmp_path_factory.mktemp("home")
    call("install", "make", "-j1", "-C", ROOT, "install", f"PREFIX={home}/.local")
    source = home / "capsweep"
    shutil.copytree(ROOT / "sweeps", source / "sweeps")
    for sweep in source.glob("sweeps/**/*.yaml"):
        sweep.write_text(shrink(sweep.read_text("utf-8")))
    for name in ("analysis", "include", "slurm"):
        (source / name).symlink_to(ROOT / name)
    (source / "build").mkdir()
    (source / "build/capsweep").symlink_to(home / ".local/bin/capsweep")
    capsweep("run", source / "sweeps/demo.yaml", "-o", source / "build/demo.h5")
    for name in ("demo.h5", "a.h5", "b.h5"):
        shutil.copy(source / "build/demo.h5", source / name)
    rows = [f"{i % 2},{i % 2 + i % 7 / 3},{i % 11 / 5}" for i in range(100)]
    (source / "cells.csv").write_text("\n".join(["signal,response_21,response_90", *rows]))
    # A report takes seconds for each channel.
    (home / "one.yaml").write_text(shrink("channel: awgn\nsnr_db: 0\ninput: gaussian"))
    capsweep("run", home / "one.yaml", "-o", source / "out.h5")
    return home


def run_sweep(block):
    Path("full.yaml").write_text(block.text, "utf-8")
    capsweep("plan", "full.yaml")
    Path("small.yaml").write_text(shrink(block.text))
    output = f"{block.where.replace(':', '-')}-{os.getpid()}.h5"
    capsweep("run", "small.yaml", "-o", output)
    assert set(statuses(output)) == {"done"}, block.where


def runnable(block):
    lines = block.text.replace("\\\n", " ").splitlines()
    return [line for line in lines if not re.match("|".join(UNRUNNABLE_COMMANDS), line)]


def run_commands(block, variables):
    script = "\n".join(runnable(block)).replace("/usr/bin/python3", "python3")
    script = re.sub(r"mpirun -n \d+", "mpirun --bind-to none -n 2", script)
    script = re.sub(
        r"(capsweep show (\S+)) \w+", lambda m: f"{m[1]} {jobs(m[2])[0]['id'][:6]}", script
    )
    call(block.where, "bash", "-exo", "pipefail", "-c", PRELUDE + script, **variables)


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p))], ids=lambda page: page.name)
def test_every_example_runs(page, home, folder):
    shutil.copytree(home / "capsweep", folder, symlinks=True, dirs_exist_ok=True)
    variables = {
        "HOME": str(home),
        "PATH": f"{home}/.local/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "MPLBACKEND": "agg",
    }
    examples = list(blocks(page))
    for block in examples:
        if block.file:
            text = shrink(block.text) if block.language == "yaml" else block.text
            Path(block.file).write_text(text, "utf-8")
    used = "\n".join(
        line for block in examples if block.language in ("sh", "yaml") for line in runnable(block)
    )
    for block in examples:
        if block.language == "yaml":
            run_sweep(block)
        elif block.language == "sh":
            run_commands(block, variables)
        elif block.language == "python":
            call(block.where, sys.executable, "-c", block.text, PYTHONPATH="analysis", **variables)
        elif block.language in ("c", "csv"):
            assert block.file and block.file in used, f"{block.where}: no example uses this file"
        else:
            assert block.language in UNRUNNABLE_LANGUAGES, f"{block.where}: nothing runs this block"


def test_commands_that_are_not_run_name_real_targets_and_scripts():
    targets = call("help", "make", "-s", "-j1", "-C", ROOT, "help")
    for block in (b for page in PAGES for b in blocks(page) if b.language == "sh"):
        for goals in re.findall(r"(?m)^make((?: [a-z][a-z-]*\b)+)", block.text):
            for goal in goals.split():
                assert re.search(rf"(?m)^{goal} ", targets), f"{block.where}: make {goal}"
        for path in re.findall(r"\b(?:slurm|analysis|sweeps)/\S+\.(?:sbatch|ya?ml)", block.text):
            assert (ROOT / path).exists(), f"{block.where}: {path}"


@pytest.mark.parametrize("sweep", sorted(ROOT.glob("sweeps/**/*.yaml")), ids=lambda path: path.name)
def test_every_sweep_plans(sweep, folder):
    shutil.copytree(sweep.parent, folder, dirs_exist_ok=True)
    for source in folder.glob("*.c"):
        build = f"cc -shared -fPIC -I'{ROOT}/include' {source.name} -o {source.stem}.so -lm"
        call(source, "bash", "-c", PRELUDE + build)
    assert "jobs" in capsweep("plan", sweep.name).stdout


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_resolves():
    broken = []
    for page in PAGES:
        text = re.sub(r"`[^`]*`", "", prose(page))
        for link in re.findall(r"""(?:\]\(|src="|href=")(?!\w+:)([^)" ]+)""", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
