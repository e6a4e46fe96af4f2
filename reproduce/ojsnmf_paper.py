"""Recomputes the full-size tables of lessons 07 and 08."""

import argparse
import time

import pandas as pd

from ojsnmf_nb import datasets
from ojsnmf_nb.comparison import synthetic_experiment
from ojsnmf_nb.hidden_values import hiding_experiment
from ojsnmf_nb.ifnb import ifnb_experiment
from ojsnmf_nb.robustness import robustness_experiment
from ojsnmf_nb.stored import store_result


def synthetic(jobs: int) -> None:
    table, curves = synthetic_experiment(n_jobs=jobs)
    store_result("ojsnmf_table1", table)
    store_result("ojsnmf_figure4", curves)


def robustness(jobs: int) -> None:
    store_result("robustness", robustness_experiment(n_jobs=jobs))


def hidden_values(jobs: int) -> None:
    studies = {
        "IFNβ": (datasets.load_ifnb(), 3),
        "influenza": (datasets.load_influenza().isel(gene=slice(None, None, 4)), 6),
    }
    tables = [
        hiding_experiment(study, rank, n_jobs=jobs).assign(study=name)
        for name, (study, rank) in studies.items()
    ]
    store_result("hidden_values", pd.concat(tables))


def ifnb(jobs: int) -> None:
    by_rank, by_method = ifnb_experiment()
    store_result("ojsnmf_table2", by_rank)
    store_result("ojsnmf_table3", by_method)


PARTS = {part.__name__: part for part in (synthetic, robustness, hidden_values, ifnb)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1, help="processes to use; all cores by default")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    arguments = parser.parse_args()
    for name in arguments.only:
        began = time.perf_counter()
        PARTS[name](arguments.jobs)
        print(f"{name}: {time.perf_counter() - began:.0f} s", flush=True)
