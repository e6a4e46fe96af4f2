"""Reading one study in each of its forms, and the memory of the steps that grow fastest with the samples."""

import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from measuring import timed, write
from scipy import sparse

from ojsnmf_nb import KLNMF, describe_study, limits, read_expression
from ojsnmf_nb.preprocessing import KNNImputer3
from ojsnmf_nb.selection import consensus

GENES, SUBJECTS, TIMES = 41_470, 18, 14


def times(function, repeats=3):
    """The wall time and the processor time of the quickest of a few calls."""
    runs = []
    for _ in range(repeats):
        began = time.process_time()
        runs.append((timed(function)[1], time.process_time() - began))
    return dict(zip(["seconds", "cpu_seconds"], min(runs)))


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def tables(folder):
    """A microarray time course, with three decimals, as a wide and as a long table."""
    subject, when = np.divmod(np.arange(SUBJECTS * TIMES), TIMES)
    sheet = pd.DataFrame({"subject": [f"p{j}" for j in subject], "time": when}).rename(index="s{}".format)
    values = np.random.default_rng(0).lognormal(4, 2, (GENES, len(sheet))).round(3)
    wide = pd.DataFrame(values, pd.Index([f"ENSG{i:011}" for i in range(GENES)], name="gene"), sheet.index)
    long = pd.DataFrame({"gene": wide.index.repeat(len(sheet)), "value": values.ravel()})
    long = long.assign(**{name: np.tile(column, GENES) for name, column in sheet.items()})
    wide.to_csv(folder / "wide.csv")
    long.to_csv(folder / "long.csv", index=False)
    by_sample = np.arange(len(long)).reshape(GENES, -1).T.ravel()  # the order that pandas.melt gives
    long.iloc[by_sample].to_csv(folder / "melted.csv", index=False)
    readers = {
        "wide CSV": partial(read_expression, folder / "wide.csv", sheet),
        "long CSV": partial(read_expression, folder / "long.csv"),
        "long CSV, sample by sample": partial(read_expression, folder / "melted.csv"),
        "wide DataFrame": partial(read_expression, wide, sheet),
        "long DataFrame": partial(read_expression, long),
        "wide CSV, by pandas.read_csv alone": partial(pd.read_csv, folder / "wide.csv", index_col=0),
        "long CSV, by pandas.read_csv alone": partial(pd.read_csv, folder / "long.csv"),
        "long CSV, sample by sample, by pandas.read_csv alone": partial(pd.read_csv, folder / "melted.csv"),
    }
    return [{"what": what, **times(read)} for what, read in readers.items()]


def cells(folder, n_cells=100_000, n_genes=20_000, per_cell=1000):
    """Sparse counts, 5% of them stored, from an .h5ad file."""
    rng = np.random.default_rng(0)
    step = n_genes // per_cell
    genes = rng.integers(step, size=(n_cells, per_cell), dtype=np.int32)
    genes += np.arange(0, n_genes, step, dtype=np.int32)
    counts = rng.integers(1, 6, genes.size, dtype=np.int8).astype(np.float32)
    starts = np.arange(0, genes.size + 1, per_cell, dtype=np.int32)
    matrix = sparse.csr_array((counts, genes.ravel(), starts), (n_cells, n_genes))
    obs = pd.DataFrame({"subject": rng.choice(list("abcdef"), n_cells), "depth": rng.random(n_cells)})
    anndata.AnnData(matrix, obs.rename(index="cell{}".format)).write_h5ad(folder / "cells.h5ad")
    size = (counts.nbytes + genes.nbytes) / 1e6
    del matrix, counts, genes
    limits.MAX_LOADED = limits.MAX_VALUES  # or they would stay on disk
    read = partial(read_expression, folder / "cells.h5ad")
    rows = [measured("100,000 cells from .h5ad", read, size)]
    return [*rows, measured("describe_study of those cells", partial(describe_study, read()), 0)]


def measured(what, function, result_megabytes):
    row = {"what": what, **times(function, 1)}
    return row | {"peak_megabytes": peak_megabytes(function), "result_megabytes": result_megabytes}


def many_samples(count=14_000):
    rng = np.random.default_rng(0)
    X = rng.poisson(rng.gamma(1, 2, (count, 3)) @ rng.gamma(1, 2, (3, 20))) + 1.0
    cluster = partial(consensus, X, 3, 5, model=KLNMF(tol=1e-3), n_jobs=1, progress=False)
    visits = rng.random((count, 20, 3))
    visits[::4, :, 1] = np.nan
    return [
        measured("consensus of 14,000 samples", cluster, 8 * count**2 / 1e6),
        measured(
            "KNNImputer3 of 14,000 samples", lambda: KNNImputer3().fit_transform(visits), visits.nbytes / 1e6
        ),
    ]


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        write("reading", tables(Path(folder)) + cells(Path(folder)) + many_samples())


if __name__ == "__main__":
    main()
