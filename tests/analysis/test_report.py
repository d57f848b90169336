import html
import re
import shutil

import h5py
import matplotlib
import pytest
from capsweep import plots
from capsweep.cli import main
from matplotlib.figure import Figure

KINDS = {"capacity", "error", "traces", "histogram", "constellation", "mass_points", "growth"}
KINDS |= {"bias_by_mi", "bias_by_count", "rate_region"}


def report(path, folder, *options):
    assert main([str(path), "-o", str(folder), *options]) == 0
    return (folder / "index.html").read_text("utf-8")


def test_every_kind_of_figure_is_written_and_embedded(varied, tmp_path):
    page = report(varied, tmp_path, "--most", "1")
    for ending, start in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        files = list(tmp_path.glob(f"*.{ending}"))
        assert {file.name.split("-")[0] for file in files} == KINDS
        assert all(file.read_bytes().startswith(start) for file in files)
    assert re.findall(r'src="(.{14})', page) == ["data:image/png"] * len(KINDS)
    assert "Showing 1 of" in page


def test_the_table_is_in_the_units_asked_for(varied, tmp_path):
    options = ["--most", "0", "--where", "dim=1", "--where", "snr_db=0"]
    assert "<td>0.3466</td>" in report(varied, tmp_path, *options)
    assert "<td>0.5000</td>" in report(varied, tmp_path, *options, "--units", "bits")


def test_names_stay_text_in_the_page(varied, tmp_path):
    page = report(varied, tmp_path, "--where", "channel=samples")
    assert "<script" not in page
    assert f"<h1>{html.escape('<script>alert(1)</script> $x_1$ 5%')}</h1>" in page


def test_labels_stay_text_in_a_figure(results, labels, tmp_path):
    part = results.select(channel="samples")
    figure = Figure()
    plots.histogram(figure.subplots(), part, part.jobs.index[0])
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(tmp_path / "labels.svg")
    texts = re.findall(r">([^<]*)</text>", (tmp_path / "labels.svg").read_text("utf-8"))
    printed = html.unescape("\n".join(texts))
    assert all(label[:13] in printed for label in [*labels, "file=$a_$.csv"])


@pytest.mark.parametrize("shard", ["none done", "some done"])
def test_an_unfinished_file_says_so(varied, tmp_path, capsys, shard):
    path = shutil.copy(varied, tmp_path)
    with h5py.File(path, "r+") as file:
        first = 0 if shard == "none done" else 1
        left = file["jobs/configuration"][:] >= first
        file["jobs/status"][left] = b"pending"
        file["summary/done"][first:] = 0
    page = report(path, tmp_path)
    assert f"{left.sum()} of 63 jobs are still to run" in page
    assert "unfinished" in capsys.readouterr().err
    assert ("<img" in page) == (shard == "some done")


def test_one_job_has_a_report(run, tmp_path):
    page = report(run("channel: awgn\nsnr_db: 3\ntrain: {steps: 0}\neval: {samples: 64}"), tmp_path)
    assert "1 of 1 jobs" in page and (tmp_path / "capacity-1-awgn.pdf").exists()


def test_bad_input_is_named_and_nothing_is_written(varied, tmp_path, capsys):
    (tmp_path / "sweep.yaml").write_text("channel: awgn")
    (tmp_path / "cut.h5").write_bytes(varied.read_bytes()[:5000])
    h5py.File(tmp_path / "other.h5", "w").close()
    cases = {
        "absent.h5: No such file": [tmp_path / "absent.h5"],
        "sweep.yaml is not an HDF5 file": [tmp_path / "sweep.yaml"],
        "cut.h5, which may be damaged": [tmp_path / "cut.h5"],
        "other.h5 is not a capsweep result file": [tmp_path / "other.h5"],
        "-x takes a number that is swept": [varied, "-x", "schedule"],
        "no configuration with": [varied, "--where", "estimator=doe"],
    }
    for message, arguments in cases.items():
        assert main([*map(str, arguments), "-o", str(tmp_path / "out")]) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_another_page_is_not_overwritten(varied, tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    assert main([str(varied), "-o", str(tmp_path)]) == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my home page"]
