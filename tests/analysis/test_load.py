import io
import shutil
import subprocess

import capsweep
import h5py
import harness
import numpy as np
import pandas as pd
import pytest


def test_jobs_equal_the_export(varied, results):
    text = io.StringIO(harness.capsweep("export", varied).stdout)
    exported = pd.read_csv(text, dtype={"id": str}, float_precision="round_trip").set_index("id")
    jobs = results.jobs.set_index("id").loc[exported.index]
    assert len(jobs) == len(results.jobs) == 63
    for name in ("seed", "status", "estimator", "estimate_nats", "snr_db", "estimator.tau"):
        np.testing.assert_array_equal(jobs[name].to_numpy(), exported[name].to_numpy())


def test_a_selection_keeps_its_rows_in_the_arrays(varied, results):
    part = results.select(channel="optical", snr_db=[1, "2.0"])
    assert sorted(part.summary["snr_db"]) == [1, 2]
    with h5py.File(varied) as file:
        for job, row in part.jobs.iterrows():
            assert file["jobs/id"][job].decode() == row["id"]
            assert np.nansum(part.mass_points["probability"][job]) == pytest.approx(1)
    assert len(results.select(tau=5).jobs) == 9
    with pytest.raises(ValueError, match="the nearest is 'snr_db'"):
        results.select(snr_dB=0)
    with pytest.raises(ValueError, match="no configuration with snr_db=77"):
        results.select(snr_db=77)


def test_the_typical_job_is_the_median(results):
    typical = results.typical_jobs().set_index("configuration")["estimate_nats"]
    assert typical.equals(results.done.groupby("configuration")["estimate_nats"].median())


def test_a_row_written_in_part_is_not_read(varied, tmp_path):
    path = shutil.copy(varied, tmp_path)
    with h5py.File(path, "r+") as file:
        file["jobs/status"][0] = b"pending"
    results = capsweep.load(path)
    assert np.isnan(results.jobs.at[0, "estimate_nats"])
    assert np.isnan(results.traces["estimate_nats"][0]).all()
    assert results.jobs.at[0, "snr_db"] == 0


def test_xarray_reads_the_file(varied, results):
    pytest.importorskip("h5netcdf")
    xarray = pytest.importorskip("xarray")
    jobs = xarray.load_dataset(varied, group="jobs", engine="h5netcdf", phony_dims="sort")
    np.testing.assert_array_equal(jobs["estimate_nats"], results.jobs["estimate_nats"])


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
def test_the_octave_example_reads_the_file(varied, results):
    script = f"printf('%.17g\\n', estimates('{varied}')(:, 2))"
    folder = harness.ROOT / "analysis"
    output = subprocess.check_output(["octave-cli", "--eval", script], cwd=folder, text=True)
    assert [float(line) for line in output.split()] == list(results.summary["mean_nats"])
