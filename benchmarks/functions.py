"""The supported functions that compute on a study, each timed once on four shapes of study.

The table shows where the time goes, and what grows faster than its input. Needs AnnData.
"""

import io
import tempfile
import warnings
from functools import partial
from pathlib import Path

import anndata
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from measuring import timed, write
from simulated_cells import cells_in_memory

import ojsnmf_nb as nmf
from ojsnmf_nb import classify, preprocessing, selection
from ojsnmf_nb.analysis import annotate
from ojsnmf_nb.enrichment import measured_genes
from ojsnmf_nb.gene_sets import match_gene_sets
from ojsnmf_nb.genes import gene_changes
from ojsnmf_nb.study._shapes import sparse_matrix

RANK = 6
SETTINGS = {"random_state": 0, "progress": False}


def bulk_study(n_genes, n_subjects, n_times):
    """Counts with planted programs. In a time course, one visit in twenty is missed."""
    X = nmf.datasets.planted_programs(n_genes, n_subjects, n_times, RANK, random_state=1)[0]
    subjects, times = np.nonzero(np.random.default_rng(1).random((n_subjects, n_times - 1)) < 0.05)
    X.values[subjects, :, times + 1] = np.nan
    return X.rename(group="label")


def cell_study(n_cells):
    return nmf.read_expression(cells_in_memory(n_cells)).drop_vars("group").rename(cell_type="label")


STUDIES = {
    "small time course": lambda: bulk_study(2_500, 12, 5),
    "large time course": lambda: bulk_study(22_000, 60, 8),
    "cohort": lambda: bulk_study(18_000, 1_000, 1),
    "cells": lambda: cell_study(30_000),
}


def draw(plot, *arguments, **options):
    """Make the figure and render it, which is what a user waits for."""
    plot(*arguments, **options)
    plt.savefig(io.BytesIO(), format="png")
    plt.close("all")


def on_any_study(X, folder, run):
    """Calls that take dense and sparse studies alike. `run` times a call, and returns its result."""
    rng = np.random.default_rng(0)
    genes = X["gene"].values
    lines = ("\t".join([f"set{i}", "", *rng.choice(genes, rng.integers(10, 300))]) for i in range(5_000))
    (folder / "sets.gmt").write_text("\n".join(lines))
    sets = run("read_gmt, 5,000 sets", nmf.read_gmt, folder / "sets.gmt")
    run("match_gene_sets", match_gene_sets, sets, X)
    run("describe_study", nmf.describe_study, X)
    run("change_scale", nmf.change_scale, X, "log1p")
    background = run("measured_genes", measured_genes, X)

    model = run("GenePrograms.fit", nmf.GenePrograms(RANK, **SETTINGS).fit, X)
    run("GenePrograms.transform", model.transform, X)
    first_visits = X.isel(time=0) if "time" in X.dims else X
    plain = run("KLNMF.fit", nmf.KLNMF(RANK, **SETTINGS).fit, first_visits)
    run("KLNMF.transform", plain.transform, first_visits)
    run("save", model.save, folder / "model.npz")
    run("load_model", nmf.load_model, folder / "model.npz")
    ranks = run("select_rank", nmf.select_rank, X, **SETTINGS)
    run("resample_stability", nmf.resample_stability, model, X, **SETTINGS)

    run("rank_genes", nmf.rank_genes, model.W_)
    run("gene_changes", gene_changes, model.W_)
    lists = run("gene_lists", nmf.gene_lists, model.W_)
    run("enrich", nmf.enrich, lists, sets, background)
    run("associate", nmf.associate, model.H_)

    run("plot_programs", draw, nmf.plot_programs, model.H_, by="label")
    run("plot_activity", draw, nmf.plot_activity, model.H_, 0, by="label")
    run("plot_metagene", draw, nmf.plot_metagene, model.W_, 0)
    run("plot_gene", draw, nmf.plot_gene, X, genes[0], by="label")
    run("plot_rank_curve", draw, nmf.plot_rank_curve, ranks.table)
    run("plot_convergence", draw, nmf.plot_convergence, plain.objective_history_)

    analysis = run("analyse", nmf.analyse, X, gene_sets=sets, **SETTINGS)
    run("write_results", nmf.write_results, analysis, folder / "results")
    return model


def on_bulk_study(X, run):
    """Calls that need a dense study."""
    run("count_missing", preprocessing.count_missing, X)
    complete = run("complete_cases", preprocessing.complete_cases, X)
    for name in ("GeneFilter", "GeneScaler", "MeanImputer", "KNNImputer3", "SVDImputer3"):
        run(name, getattr(preprocessing, name)().fit_transform, X)

    joint = run("OJSNMF.fit", nmf.OJSNMF(RANK, **SETTINGS).fit, X)
    run("OJSNMF.transform", joint.transform, X)
    run("HONMF.fit", nmf.HONMF(**SETTINGS).fit, complete)
    tune = partial(selection.tune_strengths, grid={"sparsity": [0, 0.05]}, n_folds=1, **SETTINGS)
    run("tune_strengths, 2 settings and 1 fold", tune, joint, X)
    clusters = run("consensus, 4 runs", selection.consensus, X, RANK, 4, **SETTINGS)
    run("plot_consensus", draw, nmf.plot_consensus, clusters.matrix)

    run("NMFGeneSelector", classify.NMFGeneSelector(random_state=0).fit_transform, complete)
    run("classify_study, with evaluate", nmf.classify_study, X, **SETTINGS)


def time_study(X):
    """A row for each function that applies to the study `X`."""
    rows = []

    def run(what, function, *arguments, **options):
        result, seconds = timed(function, *arguments, **options)
        rows.append({"function": what, "seconds": seconds})
        return result

    with tempfile.TemporaryDirectory() as folder:
        model = on_any_study(X, Path(folder), run)
    if sparse_matrix(X) is not None:
        names = (pd.DataFrame(index=X[dim].values) for dim in ("sample", "gene"))
        run("annotate", annotate, anndata.AnnData(sparse_matrix(X), *names), model)
    else:
        on_bulk_study(X, run)
    return rows


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    # A first round compiles the kernels, and imports what is imported on first use.
    time_study(bulk_study(1_000, 12, 3))
    time_study(cell_study(1_000))
    write(
        "functions", [{"study": name} | row for name, make in STUDIES.items() for row in time_study(make())]
    )
