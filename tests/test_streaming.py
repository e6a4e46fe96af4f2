"""Studies that are fitted on a sample, or that stay on disk, against the same studies in memory."""

import copy
import gc
import os
import warnings

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import average_precision_score

from ojsnmf_nb import KLNMF, GenePrograms, change_scale, describe_study, limits, load_model, read_expression
from ojsnmf_nb.association import skipped_labels
from ojsnmf_nb.cli import main
from ojsnmf_nb.programs import _constants as constants
from ojsnmf_nb.programs._streaming import fitting_sample
from ojsnmf_nb.study._on_disk import DiskMatrix, StoredMatrix
from ojsnmf_nb.study._own_times import OwnTimes
from ojsnmf_nb.study._shapes import disk_matrix, sparse_matrix
from ojsnmf_nb.study._study import as_study

pytestmark = [pytest.mark.usefixtures("small_limits"), pytest.mark.filterwarnings("ignore:The column")]
N_CELLS, SAMPLE = 6000, 1500
KINDS = np.random.default_rng(0).choice(4, N_CELLS, p=[0.4, 0.3, 0.28, 0.02])
FORMS = ["csr.h5ad", "csc.h5ad", "dense.h5ad", "gzip.h5ad", "integers.h5ad", "csr.zarr", "csc.zarr"]


def typed_counts(fold=6):
    "The counts of 300 genes. Each of the four `KINDS` of cell has 30 that are `fold` times as high."
    rng = np.random.default_rng(1)
    means = rng.lognormal(0, 0.5, 300) * np.where(np.arange(300) // 30 == KINDS[:, None], fold, 1)
    return sparse.csr_array(rng.poisson(means * rng.lognormal(0, 0.3, (N_CELLS, 1))).astype(np.float32))


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(constants, "MAX_OBSERVATIONS", SAMPLE)
    monkeypatch.setattr(limits, "MAX_LOADED_ROWS", SAMPLE)
    monkeypatch.setattr(limits, "MAX_LOADED", 500_000)


@pytest.fixture(scope="module")
def cells():
    "An AnnData of the `typed_counts`, from six donors at three times."
    place = np.arange(N_CELLS)
    obs = pd.DataFrame({"donor": [f"d{j % 6}" for j in place], "time": place // 6 % 3 * 6})
    obs = obs.astype({"donor": "category"}).set_axis([f"c{j}" for j in place])
    var = pd.DataFrame(index=[f"g{i}" for i in range(300)])
    return pytest.importorskip("anndata").AnnData(sparse.csr_matrix(typed_counts()), obs, var)


def fit(X, rank="auto", **settings):
    return GenePrograms(rank, random_state=0, **settings).fit(X)


def precisions(model):
    H = np.nanmax(model.H_.values, axis=0)
    return np.array([max(average_precision_score(kind == KINDS, h) for h in H) for kind in range(4)])


def written(data, folder, form="csr.h5ad"):
    data, path = data.copy(), folder / form
    layouts = {"csc": sparse.csc_matrix, "dense": lambda X: X.toarray(), "integers": lambda X: X.astype(int)}
    data.X = layouts.get(path.stem, sparse.csr_matrix)(data.X)
    with warnings.catch_warnings(action="ignore"):
        if path.suffix == ".zarr":
            pytest.importorskip("zarr")
            data.write_zarr(path)
        else:
            data.write_h5ad(path, compression="gzip" if path.stem == "gzip" else None)
    return path


@pytest.fixture
def never_whole(monkeypatch):
    "Fail if more rows of a matrix on disk are loaded at once than a fit's sample has."
    load = DiskMatrix.load

    def load_few(matrix):
        assert len(matrix.rows) <= SAMPLE
        return load(matrix)

    monkeypatch.setattr(DiskMatrix, "load", load_few)


def test_a_fit_on_a_sample_is_as_good_as_one_on_all_cells(monkeypatch):
    sampled = fit(counts := typed_counts())
    monkeypatch.setattr(constants, "MAX_OBSERVATIONS", N_CELLS)
    whole = fit(counts)
    assert len(sampled.fitted_observations_) == SAMPLE and whole.fitted_observations_ is None
    assert (precisions(sampled) > precisions(whole) - 0.02).all() and precisions(sampled).min() > 0.95
    agreement = np.corrcoef(whole.gene_scores_.T, sampled.gene_scores_.T)[:4, 4:]
    assert sampled.n_components_ == 4 and agreement.max(axis=1).min() > 0.98


def test_the_sample_favours_a_rare_type_and_finds_nothing_in_noise():
    chosen = fitting_sample(as_study(typed_counts()), 0)
    assert np.mean(KINDS[chosen] == 3) > 1.3 * np.mean(KINDS == 3) and (np.diff(chosen) > 0).all()
    assert fit(typed_counts(fold=1)).n_components_ == 0


def test_the_cells_outside_the_sample_are_treated_like_those_in_it():
    batch = np.arange(N_CELLS) % 2
    counts = sparse.csr_array(typed_counts().multiply(1 + batch[:, None] * (np.arange(300) >= 250)))
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"batch": np.array(["a", "b"])[batch]}, map(str, range(N_CELLS)))
    model = fit(data := anndata.AnnData(counts, obs), adjust="batch")
    assert model.n_components_ == 4 and precisions(model).min() > 0.95
    assert_allclose(model.transform(data), model.H_[0].T, atol=1e-6)
    assert (model.gene_fdr_[250:] > 0.05).all()


def test_the_threads_do_not_change_the_result():
    one, two = (fit(typed_counts(), n_jobs=n_jobs) for n_jobs in (1, 2))
    assert_array_equal(one.H_, two.H_)
    assert_array_equal(one.gene_scores_, two.gene_scores_)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_stays_on_disk_gives_the_same_model(form, cells, tmp_path, never_whole):
    study, in_memory = read_expression(written(cells, tmp_path, form)), read_expression(cells)
    assert disk_matrix(study) is not None and describe_study(study) == describe_study(in_memory)
    found, expected = fit(study), fit(in_memory)
    xr.testing.assert_identical(found.H_, expected.H_)
    xr.testing.assert_identical(found.gene_scores_, expected.gene_scores_)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("way", ["backed", "lazy"])
def test_a_backed_or_lazy_anndata_is_not_loaded(way, cells, tmp_path, never_whole):
    anndata, path = pytest.importorskip("anndata"), written(cells, tmp_path)
    if way == "lazy" and not hasattr(anndata.experimental, "read_lazy"):
        pytest.skip("This AnnData cannot read lazily.")
    data = anndata.read_h5ad(path, backed="r") if way == "backed" else anndata.experimental.read_lazy(path)
    assert disk_matrix(as_study(data).array) is not None and disk_matrix(read_expression(data)) is not None
    assert_array_equal(fit(data, 4).H_, fit(cells, 4).H_)


@pytest.mark.parametrize("seed", range(3))
def test_choices_and_changes_of_scale_commute_with_reading(seed, cells, tmp_path):
    rng = np.random.default_rng(seed)
    rows, genes = rng.choice(N_CELLS, [40, 3000, N_CELLS][seed]), rng.permutation(300)[:100]
    how = ["log1p", "split", "sqrt"][seed]
    on_disk, in_memory = (
        change_scale(copy.deepcopy(read_expression(source)).T.T[rows, genes], how)
        for source in (written(cells, tmp_path), cells)
    )
    assert disk_matrix(on_disk) is not None
    assert_allclose(as_study(on_disk).observation_totals, as_study(in_memory).observation_totals)
    xr.testing.assert_identical(on_disk.copy(data=on_disk.values), in_memory.copy(data=in_memory.values))
    assert_array_equal(on_disk[:, 3], in_memory[:, 3])


def test_the_copy_of_a_matrix_by_genes_goes_with_its_study(cells, tmp_path):
    study = read_expression(written(cells, tmp_path, "csc.h5ad"))
    path = disk_matrix(study).source.path
    assert path.exists() and path.parent != tmp_path
    del study
    gc.collect()
    assert not path.parent.exists()


def test_the_readers_options_work_on_disk(cells, tmp_path):
    data = cells.copy()
    data.var["pair"] = [f"pair{i // 2}" for i in range(300)]
    options = {"gene": "pair", "merge_genes": "sum", "where": "donor!=d0"}
    on_disk, in_memory = (read_expression(source, **options) for source in (written(data, tmp_path), data))
    assert disk_matrix(on_disk) is not None and on_disk.shape == (N_CELLS * 5 // 6, 150)
    assert_array_equal(on_disk, in_memory)


def test_other_models_load_the_matrix_if_it_is_within_the_limit(cells, tmp_path, monkeypatch):
    path, model = written(cells, tmp_path), KLNMF(2, max_iter=5, tol=0, random_state=0)
    assert_allclose(
        model.fit_transform(read_expression(path, time="none")), model.fit_transform(cells.X), 1e-3
    )
    monkeypatch.setattr(limits, "MAX_VALUES", 10_000)
    with pytest.raises(ValueError, match="loaded whole, is past the size limit"):
        sparse_matrix(read_expression(path))


@pytest.mark.parametrize("value, words", [(np.inf, "is infinity"), (-1, "Negative values in data: 1,")])
def test_a_bad_value_on_disk_is_refused_with_its_place(value, words, cells, tmp_path):
    data = cells.copy()
    data.X.data[data.X.indptr[5000]] = value
    with pytest.raises(ValueError, match=words) as refusal:
        fit(read_expression(written(data, tmp_path)))
    assert f"sample 'c5000', gene 'g{data.X.indices[data.X.indptr[5000]]}'" in str(refusal.value)


def test_missing_values_and_empty_cells_on_disk(cells, tmp_path):
    counts = cells.X.toarray()
    counts[7], counts[9], counts[::50, 3] = np.nan, 0, np.nan
    data = cells.copy()
    data.X = sparse.csr_matrix(counts)
    found = fit(read_expression(written(data, tmp_path)), 4)
    xr.testing.assert_identical(found.H_, fit(read_expression(data), 4).H_)
    assert found.H_[:, :, 7].isnull().all() and np.isfinite(found.gene_scores_).all()


def test_a_file_that_changes_or_is_damaged_is_refused(cells, tmp_path):
    study = read_expression(path := written(cells, tmp_path))
    os.utime(path, (0, 0))
    with pytest.raises(ValueError, match="has changed or gone since it was read"):
        fit(study)
    with pytest.importorskip("h5py").File(path, "r+") as store:
        store["X/indices"][-1] = 300
    with pytest.raises(ValueError, match="is damaged"):
        fit(read_expression(path))


@pytest.mark.slow
@pytest.mark.parametrize("form", ["csr.h5ad", "csr.zarr"])
def test_the_commands_never_hold_the_matrix_or_the_grid(form, cells, tmp_path, never_whole, monkeypatch):
    make_grid = OwnTimes.__array__

    def small_grid(grid, *args, **kwargs):
        assert grid.shape[1] == 1 or grid.shape[2] < N_CELLS
        return make_grid(grid, *args, **kwargs)

    monkeypatch.setattr(OwnTimes, "__array__", small_grid)
    monkeypatch.setattr("ojsnmf_nb.outputs.row_ranges", lambda *_, **__: [slice(0, 99), slice(99, None)])
    path, fitted, projected = written(cells, tmp_path, form), tmp_path / "fit", tmp_path / "project"
    for words in (
        ["fit", path, "--out", fitted, "--resamples", 2, "--exclude", "g299"],
        ["project", fitted / "model.nc", path, "--out", projected],
    ):
        with pytest.raises(SystemExit, match="^0$"):
            main(list(map(str, words)))
    H = load_model(fitted / "model.nc").H_.data.compact.T
    for folder in (fitted, projected):
        annotated = pytest.importorskip("anndata").read_h5ad(folder / "annotated.h5ad")
        assert (annotated.X != cells.X).nnz == 0 and annotated.obs["donor"].equals(cells.obs["donor"])
        assert "earlier fit" in skipped_labels(read_expression(annotated))["ojsnmf_0"]
        assert_allclose(annotated.obsm["X_ojsnmf"], H, atol=1e-6)
        assert_allclose(pd.read_csv(folder / "activities.csv")["activity"], H.ravel(), atol=1e-6)


USES = [
    lambda H: H.sel(time=6),
    lambda H: H[:, 1],
    lambda H: H[-1, :, 5:9],
    lambda H: H[:, :, 3],
    lambda H: H.isel(metagene=[2, 0], sample=[5, 1, 1]),
    lambda H: H.isel(time=[1, 0], sample=[3, 4]),
    lambda H: H.isel(time=xr.Variable("k", [0, 1, 0]), sample=xr.Variable("k", [4, 4, 5])),
    lambda H: H.mean("sample"),
    lambda H: H.max("time").T,
    lambda H: H.groupby("subject").mean(),
    lambda H: H.where(H > 0.5).fillna(0) * 2,
    lambda H: H.dropna("sample", how="all").astype("float32").round(1),
    lambda H: H.to_series().to_xarray(),
    lambda H: xr.concat([H, H], "run"),
]


def test_activities_at_own_times_behave_like_the_grid(cells, tmp_path):
    model = fit(cells[:300], 3)
    model.save(tmp_path / "model.nc")
    grid = model.H_.copy(data=model.H_.values)
    assert isinstance(model.H_.data, OwnTimes) and model.H_.nbytes < grid.nbytes
    for H in (model.H_, load_model(tmp_path / "model.nc").H_):
        for use in USES:
            xr.testing.assert_identical(use(H), use(grid))
    with xr.open_dataset(tmp_path / "model.nc", engine="h5netcdf") as stored:
        assert_array_equal(stored["H"], grid)


@pytest.mark.slow
def test_a_cluster_reads_its_own_blocks_and_survives_a_killed_worker(cells, tmp_path):
    distributed, psutil = pytest.importorskip("distributed"), pytest.importorskip("psutil")

    class DieAfterOneBlock(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **details):
            if (start, finish) == ("executing", "memory") and "_itself" not in str(key):
                psutil.Process().kill()

    path = written(cells, tmp_path)
    expected, reads, read = fit(read_expression(path)), [], StoredMatrix.read
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, death_timeout=300, **settings) as cluster,
        distributed.Client(cluster) as client,
        pytest.MonkeyPatch.context() as patch,
    ):
        study = read_expression(path)
        patch.setattr(StoredMatrix, "read", lambda matrix, rows: reads.append(rows) or read(matrix, rows))
        with parallel_config("dask"):
            undisturbed = fit(study)
            assert len(reads) == 2  # this process reads the pilot and the sample, and the workers the rest
            address = next(iter(cluster.scheduler.workers))
            client.run(
                lambda dask_worker: dask_worker.plugins.update(die=DieAfterOneBlock()), workers=[address]
            )
            disturbed = fit(read_expression(path))
        assert address not in cluster.scheduler.workers
    for found in (undisturbed, disturbed):
        xr.testing.assert_identical(found.H_, expected.H_)
        xr.testing.assert_identical(found.gene_scores_, expected.gene_scores_)
