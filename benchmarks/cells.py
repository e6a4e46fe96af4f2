"""The whole command, which chooses the rank, against cNMF at five ranks round that one.

Each command runs in a process of its own, after a small run has compiled the kernels. Needs AnnData and Unix.
"""

import sys
import tempfile
from pathlib import Path

import anndata
import pandas as pd
from measuring import run_command, write
from simulated_cells import cells_in_memory, type_precisions

from ojsnmf_nb import datasets
from ojsnmf_nb.study._shapes import sparse_matrix

sys.path.append(str(Path(__file__).parents[1] / "reproduce"))
from _cnmf import run_cnmf  # noqa: E402


def blood_cells():
    cells = datasets.load_pbmc()
    obs = pd.DataFrame({"cell_type": cells["label"].values}, cells["sample"].values)
    return anndata.AnnData(sparse_matrix(cells), obs, pd.DataFrame(index=cells["gene"].values))


def against_cnmf(cells, restarts, folder):
    """The seconds of both, and how well their components mark the cells' types at our rank."""
    cells.write_h5ad(path := folder / f"{len(cells)}.h5ad")
    seconds = run_command(["fit", path, "--out", path.with_suffix("")])["seconds"]
    H = anndata.read_h5ad(path.with_suffix("") / "annotated.h5ad").obsm["X_ojsnmf"].T
    ranks = [len(H) + step for step in (-4, -2, 2, 4, 0)]
    _, usages, (fitting, other) = run_cnmf(cells.X, ranks, restarts)
    return {
        "cells": len(cells),
        "rank": len(H),
        "seconds": seconds,
        "precision": type_precisions(cells.obs["cell_type"], H).mean(),
        "cnmf_restarts": restarts,
        "cnmf_restart_seconds": fitting,
        "cnmf_other_seconds": other,
        "cnmf_precision": type_precisions(cells.obs["cell_type"], usages).mean(),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, blood = Path(name), blood_cells()
        blood.write_h5ad(folder / "warm.h5ad")
        run_command(["fit", folder / "warm.h5ad", "--out", folder / "warm", "--resamples", "2"])
        rows = [against_cnmf(blood, 20, folder), against_cnmf(cells_in_memory(20_000), 5, folder)]
        write("cells_peers", rows)
