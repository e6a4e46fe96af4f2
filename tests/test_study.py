"""The one inner form of a study, and the contract that the KL estimators share."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import kl_div
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from ojsnmf_nb import HONMF, KLNMF, OJSNMF, GenePrograms, analyse, describe_study, load_model, write_results
from ojsnmf_nb.classify import evaluate
from ojsnmf_nb.study import _study
from ojsnmf_nb.study._shapes import as_dataarray
from ojsnmf_nb.study._study import as_study

FIXTURES = Path(__file__).with_name("fixtures")
FORMS = ["cube", "replicates", "table", "csr", "csc"]
MODELS = [OJSNMF(2, random_state=0), KLNMF(2, random_state=0), GenePrograms(2, random_state=0)]
by_class = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def counts(form, seed=0):
    "Twelve samples of two kinds with 40 genes, some missing values and one empty observation."
    rng = np.random.default_rng(seed)
    values = rng.poisson(rng.gamma(0.5, 40, (2, 40, 1))[np.arange(12) % 2], (12, 40, 3)).astype(float)
    values[rng.random(values.shape) < 0.03] = np.nan
    values[5, :, 0] = np.nan
    coords = {"gene": [f"g{i}" for i in range(40)], "arm": ("sample", list("ab") * 6)}
    if form == "cube":
        return xr.DataArray(values, coords | {"time": [6, 0, 12]}, ("sample", "gene", "time"))
    matrix = {"csr": sparse.csr_array, "csc": sparse.csc_array}.get(form, np.array)(values[:, :, 0])
    times = {"time": ("sample", [6, 6, 0, 0, 12, 12] * 2)} if form == "replicates" else {}
    return as_dataarray(matrix).assign_coords(coords | times)


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMS)
def test_every_view_of_a_study_holds_the_same_values(form, seed):
    study = as_study(counts(form, seed))
    X, cube = dense(study.X), study.cube()
    assert study.shape == X.shape == (len(study.obs), len(study.var))
    assert_array_equal(X, cube.values[study.samples, :, study.times])
    assert study.n_measured.all() and study.n_measured.sum() == cube.count()
    assert_array_equal(np.vstack([*study.map_blocks(lambda rows, block: dense(block), "")]), X)
    assert_allclose(study.observation_totals, np.nansum(X, axis=1))
    assert_allclose(study.gene_totals, np.nansum(X, axis=0))
    assert_array_equal(study.off_grid(study.on_grid(X.T, "values")), X.T)
    assert_array_equal(study.obs["arm"], cube["arm"].values[study.samples])
    assert_array_equal(study.obs["time"], np.sort(cube["time"].values)[study.times])


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_table_is_not_copied(kind):
    table = kind(np.arange(12.0).reshape(3, 4))
    X = as_study(table).X
    assert np.shares_memory(*([X, table] if kind is np.array else [X.data, table.data]))


def test_a_study_goes_to_a_worker_as_its_values_alone():
    study = as_study(sparse.eye_array(2000))
    assert study.labels.size == 4_000_000 and len(pickle.dumps(study)) < 100_000


@pytest.mark.parametrize("model", ["programs", "ojsnmf"])
@pytest.mark.parametrize("form", ["cube", "replicates"])
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.slow
def test_one_analysis_checks_its_study_once(model, form, monkeypatch, tmp_path):
    checked, check = [], _study.check_values
    monkeypatch.setattr(_study, "check_values", lambda *args: checked.append(check(*args)))
    found = analyse(
        counts(form).dropna("sample", how="all"), model=model, max_rank=2, n_resamples=2, n_restarts=2
    )
    write_results(found, tmp_path)
    assert len(checked) == 1


def test_public_functions_take_a_study():
    X = counts("cube")
    study = as_study(X)
    assert describe_study(study) == describe_study(X)
    for model in (HONMF((2, 2, 2), tol=1e-2, random_state=0), OJSNMF(2, random_state=0)):
        assert_array_equal(model.fit(study).transform(study), model.fit(X).transform(X))
    table = counts("table").dropna("sample", how="all")
    classifier = make_pipeline(KLNMF(2, tol=1e-3), KNeighborsClassifier(1))
    one, other = (evaluate(classifier, data, "arm", cv=2, n_repeats=1) for data in (table, as_study(table)))
    assert one.summary.equals(other.summary)


@by_class
def test_an_estimator_has_at_most_two_ancestors_of_ours(model):
    ours = [kind for kind in type(model).__mro__[1:] if kind.__module__.startswith("ojsnmf_nb")]
    assert len(ours) <= 2


@by_class
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_saved_model_keeps_the_contract(model, tmp_path):
    study = as_study(counts("table" if isinstance(model, KLNMF) else "cube"))
    model.fit(study).save(tmp_path / "model.nc")
    loaded = load_model(tmp_path / "model.nc")
    assert loaded.components_.shape == (2, 40) and loaded.gene_scores_.identical(model.gene_scores_)
    assert loaded.gene_scores_.dims == ("gene", "metagene")
    assert_allclose(loaded.project(study), study.off_grid(model.activities(study)).T)
    assert (study.off_grid(loaded.deviances(study)) >= 0).all()
    assert {"metagene", "gene", "time", "change"} <= set(loaded.gene_changes(study))
    ranks = loaded.compare_ranks(study, [1, 2], n_folds=1)
    assert ranks["rank"].tolist() == [1, 2] and ranks["chosen"].sum() == 1
    refit, reference, genes, n_subjects = loaded.resampler(study)
    assert refit(0)[0].shape == reference.shape and reference.shape[-2] == len(genes) and n_subjects >= 11


def test_deviances_are_the_mean_divergence_of_each_observation():
    X = counts("cube").sortby("time")
    model = OJSNMF(2, random_state=0).fit(X)
    entries = kl_div(X.values.T, model.W_.values @ model.H_.values)
    expected = pd.DataFrame(entries.transpose(0, 2, 1).reshape(-1, 40)).mean(axis=1)
    assert_allclose(model.deviances(X, model.H_).values.ravel(), expected)
    assert model.deviances(X).mean() <= model.deviances(X, model.H_).mean()


@pytest.mark.parametrize("name", ["ojsnmf", "klnmf", "gene_programs"])
def test_a_model_of_the_first_file_format_has_the_contract(name):
    model = load_model(FIXTURES / f"{name}_v1.nc")
    X = xr.load_dataset(FIXTURES / f"{'gene_programs_' * (name == 'gene_programs')}study_v1.nc")["X"]
    study = as_study(X.isel(time=0) if name == "klnmf" else X)
    rank = model.W_.sizes["metagene"]
    assert model.components_.T.shape == model.gene_scores_.shape == (study.shape[1], rank)
    assert model.project(study).shape == (study.shape[0], rank)
    assert np.isfinite(study.off_grid(model.deviances(study))).all()
