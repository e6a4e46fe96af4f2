"""Recomputes the tables of lesson 12f: planted ranks, the leukemia consensus and tuned penalties."""

import argparse
import time

import pandas as pd

from ojsnmf_nb import datasets
from ojsnmf_nb.stored import store_result
from ojsnmf_nb.trials import CONDITIONS, consensus_trial, rank_trials, tuning_trial


def planted_ranks(jobs: int) -> pd.DataFrame:
    usual, *others = CONDITIONS
    return pd.concat([rank_trials([usual], 8, jobs), rank_trials(others, 2, jobs)])


def leukemia(jobs: int) -> pd.DataFrame:
    studies = {rank: datasets.load_leukemia(min(rank, 3)) for rank in range(2, 6)}
    return consensus_trial(studies, n_jobs=jobs)


def tuned_penalties(jobs: int) -> pd.DataFrame:
    tables = {
        "influenza": tuning_trial(datasets.load_influenza(), 6, n_folds=3, n_jobs=jobs),
        "IFNβ": tuning_trial(datasets.load_ifnb(), 3, n_folds=5, n_jobs=jobs),
    }
    return pd.concat(tables, names=["study"]).reset_index("study")


PARTS = {"rank_trials": planted_ranks, "leukemia_consensus": leukemia, "tuning_trials": tuned_penalties}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1, help="workers (default: all cores)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to compute")
    arguments = parser.parse_args()
    for name in arguments.only:
        start = time.perf_counter()
        store_result(name, PARTS[name](arguments.jobs))
        print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
