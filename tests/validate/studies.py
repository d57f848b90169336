"""The tables of docs/paper.md and docs/limits.md, from the sweeps in sweeps/."""

import math

from runner import OPTIONS, ROOT, Table, cases, folder, mean, run_file, signed


def study(name: str):
    sweep = folder() / f"{name}-{OPTIONS.seeds}.yaml"
    text = (ROOT / f"sweeps/{name}.yaml").read_text()
    sweep.write_text(text.replace("seeds: 10", f"seeds: {OPTIONS.seeds}"))
    return run_file(sweep)


def spread(jobs) -> str:
    return f"{signed(mean(jobs.error))} ± {jobs.estimate_nats.std():.4f}"


def grid(title: str, jobs, rows: str, columns: str, heading: str, cell=spread) -> Table:
    """Mean error ± standard deviation over the seeds. Only a job that fails is a miss."""
    table = Table(
        title, [rows.split(".")[-1], *(heading.format(value) for value in jobs[columns].unique())]
    )
    for value, row in jobs.groupby(rows, sort=False):
        cells = [
            table.check(cell(case), (case.status == "done").all())
            for _, case in row.groupby(columns, sort=False)
        ]
        table.add(f"{value:g}" if isinstance(value, float) else f"`{value}`", *cells)
    return table


def paper_awgn() -> Table:
    return grid("AWGN", study("paper-awgn"), "estimator", "snr_db", "{:g} dB")


def paper_variance() -> Table:
    title = "AWGN: standard deviation of the frozen estimator over batches of 256"
    return grid(
        title,
        study("paper-awgn"),
        "estimator",
        "snr_db",
        "{:g} dB",
        lambda case: f"{math.sqrt(mean(case.batch_variance)):.3f}",
    )


def paper_test_size() -> Table:
    return grid(
        "Test size, at 8 dB", study("paper-test-size"), "estimator", "eval.samples", "{:,.0f}"
    )


def paper_smile_tau() -> Table:
    return grid("SMILE's τ", study("paper-smile-tau"), "estimator.tau", "snr_db", "{:g} dB")


def paper_optical() -> Table:
    return grid("Optical intensity", study("paper-optical"), "estimator", "snr_db", "{:g} dB")


def paper_peak() -> Table:
    return grid("Peak power", study("paper-peak"), "estimator", "snr_db", "{:g} dB")


def paper_poisson() -> Table:
    jobs = study("paper-poisson")
    jobs["case"] = [
        f"{snr_db:g} dB, dark {dark:g}"
        for snr_db, dark in zip(jobs.snr_db, jobs["channel.dark"], strict=True)
    ]
    return grid(
        "Poisson with peak 100: input MI − C",
        jobs,
        "case",
        "input.latent",
        "{} latent",
        lambda case: signed(mean(case.input_error)),
    )


def limits() -> Table:
    table = Table("The limits", ["limit", "setting", "true MI", "measured", "theory"])
    for jobs in cases(study("limits")):
        job = jobs.iloc[0]
        mi, batch, k = job.input_mi_nats, job["train.batch"], job["estimator.negatives"]
        noise = 4 * math.sqrt(job.batch_variance / job["eval.batches"])
        if job.estimator == "nwj" and job.snr_db in (10, 20, 30) and batch == 256:
            table.add(
                "1. `nwj`'s variance",
                f"M = {batch:g}",
                f"{mi:.2f}",
                table.check(f"{job.batch_variance:.3f}", job.batch_variance >= job.theory_variance),
                f"≥ {job.theory_variance:.3f}",
            )
        elif job.estimator == "dv" and job.snr_db in (10, 20):
            holds = -noise < job.batch_bias_nats < job.theory_bias_nats + noise
            table.add(
                "2. `dv`'s bias",
                f"M = {batch:g}",
                f"{mi:.2f}",
                table.check(signed(job.batch_bias_nats), holds),
                f"→ {signed(job.theory_bias_nats)}",
            )
        elif job.estimator == "infonce" and job.snr_db in (20, 60):
            table.add(
                "3. `infonce`",
                f"K = {k:g}",
                f"{mi:.2f}",
                table.check(
                    f"{job.estimate_nats:.3f}", job.estimate_nats <= math.log(k + 1) + 1e-6
                ),
                f"≤ {math.log(k + 1):.3f}",
            )
        elif job.estimator == "dv" and job.snr_db == 60 and batch == 64:
            table.add(
                "4. `dv`'s mean reading",
                f"N = {batch:g}",
                f"{mi:.2f}",
                table.check(f"{job.batch_mean_nats:.3g}", job.batch_mean_nats > mi + 1),
                "No bound",
            )
        elif job.estimator == "known_prior" and job.snr_db in (20, 60):
            table.add(
                "5. `known_prior`",
                f"K = {k:g}",
                f"{mi:.2f}",
                table.check(
                    f"{job.estimate_nats:.3f}", abs(job.estimate_nats - mi) < 4 * job.stderr_nats
                ),
                f"≤ {mi:.3f}",
            )
        elif job.channel == "formula":
            mi = math.log(2 * math.pi * math.e * job["channel.power"] + math.pi * math.e / 6) / 2
            table.add(
                "5. `known_prior`, uniform noise",
                f"K = {k:g}",
                f"{mi:.2f}",
                table.check(
                    f"{job.estimate_nats:.3f}", job.estimate_nats < mi + 4 * job.stderr_nats
                ),
                f"≤ {mi:.3f}",
            )
    table.rows.sort(key=lambda row: row[0])
    return table


TABLES = [
    limits,
    paper_awgn,
    paper_variance,
    paper_test_size,
    paper_smile_tau,
    paper_optical,
    paper_peak,
    paper_poisson,
]
