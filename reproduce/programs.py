"""Recomputes the trials of GenePrograms: beside its peers, on noise, on damaged data, and with joining genes.

The real studies need OJSNMF_DATA to name a folder with fission_counts.csv, fission_sheet.csv (Bioconductor's
`fission`, as tables) and known_answers.gmt. Without them, that table stays as it is.
"""

import os
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
import xarray as xr
from _cnmf import run_cnmf
from _driver import run

from ojsnmf_nb import GenePrograms, datasets, read_expression, read_gmt
from ojsnmf_nb._util.parallel import parallel_map
from ojsnmf_nb.papers import programs
from ojsnmf_nb.study._study import as_study

FIRST_SEED = 1000


def by_cnmf(study, rank):
    return run_cnmf(as_study(study).X, [rank])[:2]


# Each method, and how many components it may have beyond the planted number.
METHODS = {
    "GenePrograms": (programs.by_gene_programs, 0),
    "ICA on logs": (programs.by_ica, 0),
    "cNMF": (by_cnmf, 1),
    "scikit-learn": (programs.by_scikit_learn, 1),
    "OJSNMF": (programs.by_ojsnmf, 0),
}


def _row(trial, task):
    return {"case": task[0], "seed": task[1]} | trial(*task)


def over_seeds(trial, cases, count, jobs):
    tasks = product(cases, range(FIRST_SEED, FIRST_SEED + count))
    return pd.DataFrame(parallel_map(partial(_row, trial), tasks, jobs, True, "studies"))


def _planted_row(task):
    method, design, seed = task
    precision, correlation = programs.planted_trial(*METHODS[method], design, seed)
    return {
        "method": method,
        "design": design,
        "seed": seed,
        "precision": precision,
        "correlation": correlation,
    }


def planted(jobs):
    tasks = product(METHODS, programs.DESIGNS, range(FIRST_SEED, FIRST_SEED + 5))
    return pd.DataFrame(parallel_map(_planted_row, tasks, jobs, True, "studies"))


def real(jobs):
    folder = Path(os.environ.get("OJSNMF_DATA", "."))
    if not (folder / "known_answers.gmt").exists():
        print("The yeast study and the known answers are not in OJSNMF_DATA.")
        return {}
    known, rows = read_gmt(folder / "known_answers.gmt"), []
    yeast = read_expression(folder / "fission_counts.csv", folder / "fission_sheet.csv", time="minute")
    questions = [
        (yeast, {"yeast, of 66": "induced_8x_wt"}),
        (datasets.load_mouse(), {"mouse day 8, of 50": "up_day8", "mouse Y, of 4": "male"}),
    ]
    for study, lists in questions:
        found = {("GenePrograms", "chosen"): GenePrograms(random_state=0).fit(study).gene_scores_.values}
        found |= {(name, r): method(study, r)[0] for name, (method, _) in METHODS.items() for r in (4, 8)}
        for ((method, rank), values), (title, key) in product(found.items(), lists.items()):
            scores = xr.DataArray(values, {"gene": study["gene"].values}, ("gene", "metagene"))
            rows.append((method, rank, title, programs.best_overlap(scores, known[key])))
    return pd.DataFrame(rows, columns=["method", "rank", "known", "found"])


PARTS = {
    "ranks": partial(over_seeds, programs.rank_trial, programs.RANK_CASES, 20),
    "damage": partial(over_seeds, programs.damage_trial, ["none", "batch", *programs.DISTURBANCES], 5),
    "joining": partial(over_seeds, programs.joining_trial, programs.PULSE_WIDTHS, 40),
    "planted": planted,
    "real": real,
}

if __name__ == "__main__":
    run(PARTS, __doc__, "programs_")
