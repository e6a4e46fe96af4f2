"""Simulated single cells, written to an `.h5ad` file piece by piece, so that there may be millions."""

import tempfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import average_precision_score

N_GENES = 20_000
SHARES = np.r_[np.full(4, 0.005), np.full(26, 0.98 / 26)]  # of the 30 types, four of which are rare
PIECE = 10_000


def type_profiles(rng):
    """For each type, the chance that a read comes from each gene. 150 markers are eight times as high."""
    profiles = np.tile(rng.lognormal(0, 1.5, N_GENES), (len(SHARES), 1))
    for profile in profiles:
        profile[rng.choice(N_GENES, 150, replace=False)] *= 8
    return profiles / profiles.sum(axis=1, keepdims=True)


def counts_of(kinds, profiles, rng):
    """A multinomial draw of reads for each cell, which gives it about 1,000 values."""
    depths = (1300 * rng.lognormal(0, 0.3, len(kinds))).astype(int)
    starts = np.r_[0, depths.cumsum()].astype(np.int32)
    genes, kind_of_read = np.empty(starts[-1], np.int32), kinds.astype(np.int8).repeat(depths)
    for kind, profile in enumerate(profiles):
        own = np.flatnonzero(kind_of_read == kind)
        genes[own] = rng.permutation(np.arange(N_GENES).repeat(rng.multinomial(len(own), profile)))
    counts = sparse.csr_matrix((np.ones(len(genes), np.float32), genes, starts), (len(kinds), N_GENES))
    counts.sum_duplicates()
    return counts


def write_cells(path, n_cells):
    """Write the cells of 12 donors in two groups, with each cell's type in `obs["cell_type"]`."""
    rng = np.random.default_rng(0)
    profiles = type_profiles(rng)
    kinds, donors = rng.choice(len(SHARES), n_cells, p=SHARES), rng.integers(12, size=n_cells)
    labels = {"cell_type": kinds, "donor": donors, "group": donors % 2}
    obs = pd.DataFrame({name: f"{name} " + pd.Series(codes).astype(str) for name, codes in labels.items()})
    obs = obs.astype("category").set_axis([f"cell{j}" for j in range(n_cells)])
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=[f"gene{i}" for i in range(N_GENES)])).write_h5ad(path)
    pieces = (counts_of(kinds[first : first + PIECE], profiles, rng) for first in range(0, n_cells, PIECE))
    with h5py.File(path, "r+") as store:
        anndata.io.write_elem(store, "X", next(pieces), dataset_kwargs={"indptr_dtype": "int64"})
        for piece in pieces:
            anndata.io.sparse_dataset(store["X"]).append(piece)
    return path


def cells_in_memory(n_cells):
    """The same cells as an AnnData."""
    with tempfile.TemporaryDirectory() as folder:
        return anndata.read_h5ad(write_cells(Path(folder, "cells.h5ad"), n_cells))


def type_precisions(types, H):
    """For each of the cells' `types`, the best average precision of a row of the activities `H`."""
    return pd.Series({kind: max(average_precision_score(types == kind, h) for h in H) for kind in set(types)})
