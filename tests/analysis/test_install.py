"""`make test-analysis` hands its variables on in MAKEFLAGS, so these install the same build."""

import os
import shlex
import subprocess
import tarfile
from pathlib import Path

import capsweep
import pytest
from harness import ROOT

JOB = """
channel: {name: peak_awgn, peak: 2.5}
seeds: [7]
train: {steps: 20}
eval: {samples: 1000}
"""


def call(*command, cwd=ROOT, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    return subprocess.check_output(list(map(str, command)), cwd=cwd, env=environment, text=True)


def make(*arguments):
    return call("make", "-s", "-j1", "--no-print-directory", *arguments)


def compile_against(prefix, flags, *arguments):
    found = call("pkg-config", *flags, "capsweep", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    compiler = shlex.split(f"{os.environ['CC']} {os.environ['CFLAGS']}")
    call(*compiler, *arguments, *shlex.split(found))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "with space"
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="module")
def one_job(prefix):
    binary = prefix.parent / "one_job"
    compile_against(
        prefix, ["--cflags", "--libs"], Path(__file__).parent / "one_job.c", "-o", binary
    )

    def run(*arguments):
        done = subprocess.run([binary, *arguments], stdout=subprocess.PIPE, text=True)
        return done.returncode, dict(line.split(" ", 1) for line in done.stdout.splitlines())

    return run


def test_the_library_gives_the_bits_of_the_program(one_job, run):
    results = capsweep.load(run(JOB))
    job = results.jobs.loc[0]
    code, found = one_job(JOB)
    assert (code, found["message"], found["version"]) == (0, "", job["code_version"])
    for name in ("id", "flags", "points"):
        assert found[name] == str(job[name])
    for name in ("estimate_nats", "stderr_nats", "input_mi_nats", "capacity_upper_nats"):
        assert float.fromhex(found[name]) == job[name]
    assert float.fromhex(found["position"]) == results.mass_points["position"][0, 1, 0]
    assert float.fromhex(found["probability"]) == results.mass_points["probability"][0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["channel: awgn\nsnr_db: [0, 1]"], "has 2 jobs"),
        (["snr_db: 0\nchannel: awng"], "sweep:2: "),
        ([JOB, "avx9"], "unknown kernel"),
    ],
)
def test_the_library_names_bad_input(one_job, arguments, message):
    code, found = one_job(*arguments)
    assert (code, found["estimate_nats"]) == (2, "nan")
    assert message in found["message"]


def test_the_installed_copy_builds_the_plugin_and_reports(prefix, tmp_path):
    source = prefix / "share/capsweep/sweeps/plugin/shot_noise.c"
    compile_against(
        prefix, ["--cflags"], "-shared", "-fPIC", source, "-o", tmp_path / "a.so", "-lm"
    )
    channel = "{name: plugin, file: a.so, constants: {shot: 0}, nonnegative: true, peak: 2}"
    (tmp_path / "plugged.yaml").write_text(JOB.replace("{name: peak_awgn, peak: 2.5}", channel))
    (tmp_path / "pandas.py").write_text("raise SystemExit('the working folder was imported')")
    call(prefix / "bin/capsweep", "run", "plugged.yaml", "-o", "plugged.h5", cwd=tmp_path)
    call(prefix / "bin/capsweep-report", "plugged.h5", "--most", "1", cwd=tmp_path)
    assert (tmp_path / "plugged-report/capacity-1-plugin.png").exists()


def test_uninstall_leaves_only_what_the_user_added(tmp_path):
    variables = [f"DESTDIR={tmp_path}", "PREFIX=/opt/capsweep-test"]
    make("install", *variables)
    root = tmp_path / "opt/capsweep-test"
    for name in ("bin/capsweep-report", "lib/pkgconfig/capsweep.pc"):
        assert str(tmp_path) not in (root / name).read_text()
    kept = root / "share/capsweep/sweeps/demo.h5"
    kept.touch()
    make("uninstall", *variables)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [kept]


def test_the_archive_has_the_source_and_no_leftovers(tmp_path):
    with tarfile.open(make("dist", f"BUILD={tmp_path}").strip()) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    for pattern in ("Makefile", "src/*/*.[ch]", "include/*/*.h", "analysis/*.*ml", "tests/*/*.py"):
        assert {str(path.relative_to(ROOT)) for path in ROOT.glob(pattern)} <= names
    assert not [name for name in names if name.endswith((".pyc", ".o", ".h5"))]
