"""Runs cNMF, which lives in an environment of its own: `make .venv-cnmf/installed` builds it.

`run_cnmf` is for our environment. It starts this same file as a script in the other one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

PYTHON = Path(os.environ.get("CNMF_PYTHON", Path(__file__).parents[1] / ".venv-cnmf" / "bin" / "python"))


def run_cnmf(counts, ranks, restarts=20):
    """For (sample, gene) counts: the gene scores and the usages at the last of `ranks`, and the seconds.

    Several ranks are also compared, as for cNMF's plot of stability and error. Imports are not timed.
    The seconds are those of the restarts, and of all the rest.
    """
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/counts.npz", sparse.csr_matrix(counts), compressed=False)
        command = [PYTHON, __file__, folder, *map(str, [restarts, *ranks])]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"cNMF failed:\n{done.stderr}")
        with np.load(f"{folder}/found.npz") as found:
            return found["scores"], found["usages"].T, found["seconds"]


def _in_cnmf_environment(folder, restarts, *ranks):
    import anndata
    from cnmf import cNMF

    counts = sparse.load_npz(f"{folder}/counts.npz").astype(float)
    seen = np.asarray(counts.sum(axis=0)).ravel() > 0  # cNMF cannot scale a gene of only zeros
    anndata.AnnData(counts[:, seen]).write_h5ad(f"{folder}/counts.h5ad")
    began, run = time.perf_counter(), cNMF(folder, "run")
    run.prepare(f"{folder}/counts.h5ad", list(ranks), n_iter=restarts, seed=0)
    prepared = time.perf_counter()
    run.factorize()
    fitting = time.perf_counter() - prepared
    run.combine()
    if len(ranks) > 1:
        run.k_selection_plot(close_fig=True)
    run.consensus(ranks[-1], density_threshold=0.5, show_clustering=False)
    usages, gene_scores, *_ = run.load_results(ranks[-1], 0.5)
    scores = np.full((len(seen), ranks[-1]), -1e9)
    scores[seen] = np.nan_to_num(gene_scores, nan=-1e9)
    seconds = fitting, time.perf_counter() - began - fitting
    np.savez(f"{folder}/found.npz", scores=scores, usages=usages, seconds=seconds)


if __name__ == "__main__":
    _in_cnmf_environment(sys.argv[1], *map(int, sys.argv[2:]))
