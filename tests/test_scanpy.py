"""Annotated files as Scanpy's users meet them."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ojsnmf_nb import KLNMF, GenePrograms, gene_lists, load_model, read_expression
from ojsnmf_nb.analysis import _anndata_output, annotate
from ojsnmf_nb.cli._app import main

anndata = pytest.importorskip("anndata")
pytestmark = pytest.mark.slow


def make_cells(kinds, seed=0):
    "Sixty cells of each of the `kinds`. Kind k has its twenty genes, from gene 20 k on, raised."
    rng = np.random.default_rng(seed)
    kind = np.repeat(kinds, 60)
    counts = rng.poisson(1 + 8 * (np.arange(200) // 20 == kind[:, None])).astype(np.float32)
    obs = pd.DataFrame({"cell_type": pd.Categorical(kind.astype(str))}, [f"c{k}" for k in range(len(kind))])
    var = pd.DataFrame({"id": [f"id{k}" for k in range(200)]}, [f"g{k}" for k in range(200)])
    return anndata.AnnData(sparse.csr_matrix(counts), obs, var, obsm={"X_umap": rng.random((len(kind), 2))})


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    assert stop.value.code == 0


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    make_cells([0, 1, 2]).write_h5ad(folder / "cells.h5ad")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run("fit cells.h5ad --gene id --rank 3 --resamples 0 --out out")
    return folder / "out"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", ["command", "annotate"])
def test_scanpy_draws_the_programs_by_name(fitted, source, tmp_path):
    sc = pytest.importorskip("scanpy")
    model = load_model(fitted / "model.nc")
    if source == "annotate":
        annotate(make_cells([0, 1, 2]), model, gene="id").write_h5ad(tmp_path / "annotated.h5ad")
    cells = sc.read_h5ad((fitted if source == "command" else tmp_path) / "annotated.h5ad")
    stored = cells.uns["ojsnmf"]
    assert (stored["params"]["model"], stored["params"]["n_components"]) == ("GenePrograms", 3)

    drawn = sc.pl.umap(cells, color="ojsnmf_1", show=False).collections[0].get_array()
    np.testing.assert_allclose(np.sort(drawn), np.sort(model.H_[0, 1]))
    dots = sc.pl.dotplot(cells, stored["programs"], "cell_type", return_fig=True).dot_color_df
    np.testing.assert_allclose(dots, model.H_[0].groupby("cell_type").mean().transpose("cell_type", ...))
    genes = sc.pl.dotplot(cells, stored["top_genes"], "cell_type", return_fig=True)
    genes.make_figure()
    expected = [gene.replace("id", "g") for own in gene_lists(model).values() for gene in own[:10]]
    assert list(genes.dot_color_df) == expected and len(expected) == 30


def test_the_wide_table_has_a_row_for_each_cell(fitted):
    table = pd.read_csv(fitted / "activities_wide.csv", index_col="sample")
    cells = anndata.read_h5ad(fitted / "annotated.h5ad")
    np.testing.assert_allclose(
        table.loc[cells.obs_names].filter(like="metagene"), cells.obsm["X_ojsnmf"], 1e-5
    )
    assert list(table) == ["time", "cell_type", "metagene0", "metagene1", "metagene2"]


def test_project_shows_the_cells_that_the_model_does_not_explain(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.nc").write_bytes((fitted / "model.nc").read_bytes())
    (new := make_cells([0, 1, 5], seed=1)).write_h5ad("new.h5ad")
    run("project model.nc new.h5ad --gene id --out out")
    cells = anndata.read_h5ad("out/annotated.h5ad")
    expected = load_model("model.nc").project(read_expression(new, gene="id"))
    np.testing.assert_allclose(cells.obsm["X_ojsnmf"], expected)
    known, unknown = (cells.obs["ojsnmf_explained"][rows] for rows in (slice(120), slice(120, None)))
    assert unknown.min() >= 0 and unknown.median() < known.quantile(0.1) and known.max() < 1

    monkeypatch.setattr(_anndata_output, "_results", None)
    run("project model.nc new.h5ad --gene id --out spared")
    assert Path("spared/activities.csv").exists() and not Path("spared/annotated.h5ad").exists()


def test_a_column_of_the_users_is_never_replaced(fitted):
    cells = make_cells([0, 1, 2])
    cells.obs["ojsnmf_2"] = "mine"
    with pytest.raises(ValueError, match="another key"):
        annotate(cells, load_model(fitted / "model.nc"), gene="id")


@pytest.mark.parametrize("dense", [False, True])
def test_logs_beside_counts_are_not_fitted_in_silence(dense):
    cells = make_cells([0, 1])
    cells.layers["counts"] = cells.X.copy()
    with warnings.catch_warnings(action="error", category=UserWarning):
        KLNMF(2, tol=0, max_iter=2).fit(cells)
    cells.X = np.log1p(cells.X.toarray()) if dense else cells.X.log1p()
    with pytest.warns(UserWarning, match="does not hold counts.*'counts'.*layer="):
        KLNMF(2, tol=0, max_iter=2).fit(cells)


def test_a_time_for_each_cell_hardly_enlarges_the_saved_model(tmp_path):
    cells = make_cells(np.tile([0, 1, 2], 10))[:, :60].copy()
    cells.obs["day"] = np.arange(len(cells)) % 20
    model = GenePrograms(3, random_state=0).fit(cells)
    model.save(path := tmp_path / "model.nc")
    assert path.stat().st_size < model.H_.values.nbytes / 2 and load_model(path).H_.equals(model.H_)
