"""One sparse iteration on one thread, for 100,000 simulated cells, beside release 0.2.1.

Given a file of cells, it prints the processor seconds at each rank.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import anndata
import numpy as np
from measuring import run_with_release, write
from scipy import sparse
from simulated_cells import write_cells

from ojsnmf_nb._util.parallel import one_blas_thread
from ojsnmf_nb.solver._compiled.stepper import Problem, solve

RANKS = (8, 30, 60)


def iteration_seconds(X, rank):
    """The median of five iterations on the `(gene, cell)` table `X`."""
    rng, ticks = np.random.default_rng(0), []
    W, H = rng.random((1, X.shape[0], rank)), rng.random((1, rank, X.shape[1])) / rank
    solve(X, W, H, Problem(), max_iter=6, callback=lambda: ticks.append(time.thread_time()))
    return np.median(np.diff(ticks))


def at_each_rank(path):
    X = sparse.csr_array(anndata.read_h5ad(path).X.T)
    with one_blas_thread():  # as in a fit
        return {"rank": RANKS, "values": X.nnz, "seconds": [iteration_seconds(X, rank) for rank in RANKS]}


if __name__ == "__main__" and sys.argv[1:]:
    print(json.dumps(at_each_rank(sys.argv[1])))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = write_cells(Path(folder, "cells.h5ad"), 100_000)
        before = run_with_release(__file__, path)["seconds"]
        write("sparse_iteration", at_each_rank(path) | {"seconds_before": before})
