"""`GenePrograms`: its contract as an estimator, and that it finds what is there and nothing else."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from ojsnmf_nb import (
    KLNMF,
    OJSNMF,
    GenePrograms,
    analyse,
    datasets,
    gene_lists,
    load_model,
    rank_genes,
    resample_stability,
    select_rank,
)
from ojsnmf_nb.datasets import planted_programs
from ojsnmf_nb.papers.programs import DESIGNS, DISTURBANCES, best_overlap, recovery, shuffled, top_genes
from ojsnmf_nb.theory.measures import match_metagenes

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The highest rank")


def fit(X, rank="auto", **settings):
    return GenePrograms(rank, random_state=0, **settings).fit(X)


def recovered(model, folds, activities):
    return recovery(model.gene_scores_.values, model.H_.values, folds, activities)


def in_order_of(model, found):
    "The numbers of the programs of `found` that match those of `model`. Near ties may be ordered either way."
    return match_metagenes(found.gene_scores_.values, model.gene_scores_.values)


def as_replicates(study):
    "Each visit as a sample of its own, with its time."
    visits = study.stack(visit=("time", "sample")).transpose("visit", "gene")
    names = [f"{sample}_{time:.1f}" for time, sample in visits["visit"].values]
    labels = {name: ("sample", visits[name].values) for name in ("time", "group", "batch")}
    return xr.DataArray(visits.values, {"sample": names, "gene": study["gene"], **labels}, ("sample", "gene"))


@pytest.fixture(scope="module")
def planted():
    return planted_programs(800, n_programs=3, program_size=60, random_state=0)


@pytest.fixture(scope="module")
def study(planted):
    return planted[0]


@pytest.fixture(scope="module")
def model(study):
    return fit(study, 3)


@parametrize_with_checks([GenePrograms(2, random_state=0), GenePrograms(random_state=0)])
@pytest.mark.slow
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("design", "precision", "correlation"),
    [("planted", 0.92, 0.95), ("small", 0.75, 0.90), ("overlapping", 0.92, 0.95)],
)
def test_planted_programs_come_back_at_the_chosen_rank(design, precision, correlation):
    X, folds, activities = planted_programs(**DESIGNS[design], random_state=100)
    found = fit(X)
    assert found.n_components_ - folds.sizes["metagene"] in (0, 1) and found.smoothness_ == np.inf
    assert (np.array(recovered(found, folds, activities)) >= (precision, correlation)).all()
    assert len(found.gene_changes(X)) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_programs(seed, tmp_path):
    X = planted_programs(1000, n_programs=0, random_state=seed)[0]
    found = fit(X)
    assert found.n_components_ == 0 and found.transform(X).shape == (8, 0) and found.gene_changes(X).empty
    assert resample_stability(found, X).table.empty and np.isfinite(found.score(X))
    found.save(tmp_path / "none.nc")
    assert load_model(tmp_path / "none.nc").H_.identical(found.H_)
    assert resample_stability(fit(X, 4), X, 10).table["stability"].max() < 0.75


@pytest.mark.slow
def test_influenza_has_its_known_programs_and_none_when_shuffled():
    X = datasets.load_influenza()
    lists = top_genes(fit(X).gene_scores_, 30)
    for markers in (["RSAD2", "IFIT1", "IFI44L"], ["MMP9", "MGAM", "MME"], ["CA1", "FECH", "GMPR"]):
        assert any(set(markers) <= set(genes) for genes in lists)
    assert not {"ACTB", "GAPDH", "B2M", "UBB"} & {gene for genes in lists for gene in genes[:10]}
    assert fit(shuffled(X, seed=0)).n_components_ == 0


@pytest.mark.slow
def test_mouse_has_a_late_program_and_one_of_sex_unless_adjusted():
    X, male = datasets.load_mouse(), ["Ddx3y", "Eif2s3y", "Kdm5d", "Uty"]
    found = fit(X)
    assert best_overlap(found.gene_scores_, ["Plin4", "Gbp4", "Gpx3", "Fbln5", "Fkbp5", "Apod"]) >= 5
    assert best_overlap(found.gene_scores_, male) == 4
    assert best_overlap(fit(X, 6, adjust="sex").gene_scores_, [*male, "Xist"]) == 0


@pytest.mark.slow
def test_each_sorted_cell_type_has_a_program():
    cells = datasets.load_pbmc()
    activities = fit(cells, 8).H_.values[0]
    for kind in np.unique(cells["label"]):
        assert max(roc_auc_score(cells["label"] == kind, activity) for activity in activities) >= 0.95


@pytest.mark.parametrize("name", DISTURBANCES)
def test_programs_survive_a_bad_entry_gene_or_library(name, planted, model):
    X = planted[0].copy()
    DISTURBANCES[name](X.values, np.random.default_rng(0))
    found = fit(X, 3)
    assert recovered(found, *planted[1:])[0] > recovered(model, *planted[1:])[0] - 0.03
    assert found.outlying_entries_["gene"].tolist() == ["g0"] * ("1e9" in name) or "library" in name
    assert (found.visit_weights_.min() < 0.02) == ("library" in name) and found.H_.notnull().all()


def test_adjusting_keeps_a_batch_out_of_the_programs():
    X, folds, activities = planted_programs(1000, n_programs=2, batch_share=0.3, random_state=1)
    found = fit(X, adjust=["Batch"])
    assert found.n_components_ == 2 < fit(X).n_components_ and recovered(found, folds, activities)[0] > 0.9
    np.testing.assert_allclose(found.activities(X[[5]]), found.H_[:, :, [5]], atol=1e-6)
    with pytest.warns(UserWarning, match="has not seen the Batch 'c'"):
        found.activities(X[[5]].assign_coords(batch=("sample", ["c"])))


def test_genes_that_join_are_listed_and_do_not_make_a_program():
    X, folds, _ = planted_programs(1500, n_programs=1, pulse_width=np.inf, joiners=60, random_state=0)
    found, joins = fit(X), ((folds[0, :, 0] == 0) & (folds[-1, :, 0] > 0)).values
    listed = found.gene_changes(X).query("change == 'enters'")["gene"].isin(X["gene"].values[joins])
    assert found.n_components_ == 1 and listed.sum() >= 42 and listed.mean() > 0.9
    weights = found.W_[:, joins, 0].sum("gene")
    assert weights[0] < 0.3 * weights[-1]
    between = found.activities(X[:, :, [4]].assign_coords(time=[0.9]))
    np.testing.assert_allclose(between[0], found.H_[4], atol=0.2)


@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1e12, 1e300])
def test_the_unit_does_not_matter(unit, study, model):
    found = fit(study * unit, 3)
    order = in_order_of(model, found)
    np.testing.assert_allclose(found.H_[:, order], model.H_, atol=0.02)
    np.testing.assert_allclose(found.gene_scores_[:, order], model.gene_scores_, atol=0.15)


def test_every_shape_of_study_gives_the_same_programs(study, model):
    replicates = as_replicates(study)
    expected = model.H_.stack(visit=("time", "sample")).T
    for X in (replicates, replicates.to_pandas(), sparse.csr_array(replicates.values)):
        found = fit(X, 3)
        np.testing.assert_allclose(found.transform(X)[:, in_order_of(model, found)], expected, atol=0.08)
    uneven = fit(replicates[3:], 3)
    assert uneven.H_.shape == (6, 3, 45) and (uneven.H_.count("time") == 1).all()
    assert uneven.H_["group"].values.tolist() == replicates["group"].values[3:].tolist()


def test_an_anndata_is_never_made_dense(study, never_dense):
    anndata, replicates = pytest.importorskip("anndata"), as_replicates(study)
    obs = pd.DataFrame({"time": replicates["time"].values, "subject": np.tile(study["sample"], 6)})
    data = anndata.AnnData(sparse.csc_matrix(replicates.values), obs.set_axis(replicates["sample"].values))
    assert select_rank(data, 5).best_rank == 3
    assert resample_stability(fit(data, 3), data, 3).table["stability"].min() > 0.85


def test_missing_values_are_left_out(planted):
    X = planted[0].where(np.random.default_rng(0).random(planted[0].shape) > 0.15)
    X[1, :, 2] = X[:, 5] = np.nan
    found = fit(X)
    assert found.n_components_ == 3 and found.H_[2, :, 1].isnull().all() and found.H_.isnull().sum() == 3
    assert recovered(found, *planted[1:])[0] > 0.88 and np.isfinite(found.W_).all()


def test_new_samples_are_matched_by_name_and_nothing_is_refitted(study, model):
    before = model.W_.copy()
    np.testing.assert_allclose(model.activities(study[:, ::-1]), model.H_, atol=1e-6)
    np.testing.assert_allclose(model.activities(study[:, 100:]), model.H_, atol=0.15)
    np.testing.assert_allclose(model.transform(7 * study[[2]]), model.transform(study)[[2]], atol=1e-6)
    assert model.transform(study[:, :, :2]).shape == (8, 18) and model.W_.identical(before)
    fitted = model.inverse_transform(model.transform(study)) * model.size_factors_
    assert 0.95 < (fitted.sum() / study.sum()) < 1.05


@pytest.mark.parametrize("estimator", [GenePrograms(2), OJSNMF(2, tol=1e-3), KLNMF(2, tol=1e-3)], ids=repr)
def test_new_samples_with_few_genes_or_logs_are_refused(estimator):
    X = datasets.load_influenza().isel(time=0, drop=True)
    fitted = clone(estimator).set_params(random_state=0).fit(X)
    for method in (fitted.transform, fitted.score):
        with pytest.raises(ValueError, match="14 of the model's 4,147 genes"):
            method(X[:, :14])
        with pytest.raises(ValueError, match="another scale"):
            method(np.log2(X))


def test_a_saved_model_transforms_exactly_as_before(study, tmp_path):
    found = fit(study, adjust="batch")
    found.save(tmp_path / "model.nc")
    loaded = load_model(tmp_path / "model.nc")
    assert loaded.gene_scores_.identical(found.gene_scores_) and loaded.get_params() == found.get_params()
    assert np.array_equal(loaded.transform(study), found.transform(study))


def test_one_seed_gives_one_result_and_leaves_the_input_alone(study):
    before = study.copy()
    one, two = (fit(study, n_init=2, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.H_.identical(two.H_) and study.identical(before)


def test_a_fit_can_start_from_another(study, model):
    again = GenePrograms(3, init="custom").fit(study, W=model.W_, H=model.H_)
    np.testing.assert_allclose(again.H_, model.H_, atol=0.1)


@pytest.mark.parametrize("rank", [2, "auto"])
@pytest.mark.parametrize("kind", ["zero", "constant", "zero time", "99% zeros", "one gene", "two visits"])
def test_degenerate_studies_give_finite_factors(kind, rank, study):
    small = study[:4, :150, :3]
    X = {
        "zero": 0 * small,
        "constant": 0 * small + 7,
        "zero time": small * (small["time"] > 0),
        "99% zeros": small.copy(data=np.random.default_rng(0).poisson(0.01, small.shape)),
        "one gene": small * (small["gene"] == "g0"),
        "two visits": small[:1, :, :2],
    }[kind]
    found = fit(X, rank)
    assert all(np.isfinite(A).all() for A in (found.W_, found.H_, found.gene_scores_, found.fold_changes_))
    assert kind != "zero time" or not found.H_[0].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_components": 0}, "from 1 to 48"),
        ({"n_components": 49}, "from 1 to 48"),
        ({"n_components": "many"}, "or 'auto'"),
        ({"smoothness": -1}, "smoothness"),
        ({"init": "custom"}, "needs a number"),
        ({"adjust": "sex"}, "no label 'sex'.*'group', 'batch'"),
        ({"adjust": "time"}, "cannot be told from the response in time"),
    ],
)
def test_bad_settings_are_refused(settings, message, study):
    with pytest.raises(ValueError, match=message):
        GenePrograms(**settings).fit(study)


def test_select_rank_counts_programs_in_overdispersed_counts(study):
    found = select_rank(study, 6)
    assert found.best_rank == 3 and isinstance(found.model, GenePrograms) and found.table["rank"][0] == 0
    assert select_rank(study, range(2, 6)).table["rank"].tolist() == [2, 3, 4, 5]


def cell_types(n_cells=600, n_types=3, seed=0):
    "Sparse counts of cells, each type with 30 genes of its own, and each cell's type."
    rng = np.random.default_rng(seed)
    kind = rng.integers(n_types, size=n_cells)
    means = np.tile(rng.lognormal(0, 1, 600), (n_cells, 1))
    means[:, : 30 * n_types] *= 1 + 5 * (np.arange(30 * n_types) // 30 == kind[:, None])
    return rng.poisson(means * rng.lognormal(0, 0.4, (n_cells, 1))).astype(float), kind


def best_correlations(truth, found):
    "For each column of `truth`, its best correlation with a column of `found`."
    return np.corrcoef(truth.T, found.T)[: truth.shape[1], truth.shape[1] :].max(axis=1)


def test_there_is_no_limit_to_the_rank_unless_one_is_given():
    X, kind = cell_types(900, 14)
    found = fit(sparse.csr_array(X))
    assert found.n_components_ in (14, 15)
    assert best_correlations(np.eye(14)[kind], found.transform(X)).min() > 0.9
    with pytest.warns(UserWarning, match="data support 1[34] programs"):
        assert fit(X, max_components=5).n_components_ == 5


@pytest.mark.parametrize(("n_cells", "reads"), [(48, 40), (400, 40), (600, 2000)])
def test_sparse_noise_of_uneven_depth_has_no_programs(n_cells, reads):
    rng = np.random.default_rng(n_cells + reads)
    shares = rng.dirichlet(np.full(1500, 0.3))
    means = reads * rng.lognormal(0, 0.7, (n_cells, 1)) * shares * rng.gamma(3, 1 / 3, (n_cells, 1500))
    assert fit(sparse.csr_array(rng.poisson(means))).n_components_ == 0


def test_the_order_of_genes_and_samples_does_not_matter(study):
    rng = np.random.default_rng(0)
    model = fit(study)
    found = GenePrograms(random_state=1).fit(study[rng.permutation(8), rng.permutation(800)])
    np.testing.assert_allclose(found.H_.sel(sample=study["sample"]), model.H_, atol=0.02)


def test_each_tissue_of_a_mixture_has_a_program_and_no_sample_is_discounted():
    X = datasets.load_mixture()
    found = fit(X)
    shares = np.column_stack([X[tissue] for tissue in ("liver", "brain", "lung")])
    assert best_correlations(shares, found.transform(X)).min() > 0.9 and found.visit_weights_.min() > 0.8


def test_a_species_that_takes_over_a_sample_is_no_error():
    rng = np.random.default_rng(0)
    X = rng.dirichlet(0.3 * rng.dirichlet(np.ones(300)) * 300, 40)
    X[7] = 0.01 * X[7] + 0.99 * (np.arange(300) == X.sum(axis=0).argmin())
    found = fit(X)
    assert found.visit_weights_.min() > 0.9 and 7 not in found.outlying_entries_["sample"]


def test_spike_ins_make_no_program_of_depth():
    rng = np.random.default_rng(0)
    shares, amounts = rng.dirichlet(np.ones(3) / 2, 200), rng.choice([1, 2, 4, 8], 200)
    spike_ins = np.full((200, 40), 40)
    X = rng.poisson(np.c_[amounts[:, None] * shares @ rng.lognormal(2, 1, (3, 760)), spike_ins])
    found = fit(X)
    activities = found.transform(X)
    assert best_correlations(shares, activities).min() > 0.9
    assert np.abs(np.corrcoef(amounts, activities.T)[0, 1:]).max() < 0.5
    np.testing.assert_allclose(activities, found.H_[0].T, atol=1e-6)


def test_values_missing_where_they_are_low_count_as_zeros():
    rng = np.random.default_rng(0)
    X = rng.lognormal(10, 2, 800) * rng.lognormal(0, 0.3, (12, 800))
    X[:6, :40] /= 1e4
    undetected = np.exp(9) > X
    found, zeros = fit(np.where(undetected, np.nan, X)), fit(np.where(undetected, 0, X))
    assert found.undetected_ and found.H_.identical(zeros.H_)
    assert (np.array(gene_lists(found)[0][:20]) < 40).all()
    assert not fit(np.where(rng.random(X.shape) < 0.3, np.nan, X), 1).undetected_


def test_genes_that_fall_have_negative_scores_and_are_listed():
    rng = np.random.default_rng(0)
    on = rng.gamma(2, 0.5, 30)
    fold = np.r_[np.full(60, 3), np.full(15, 0.4), np.ones(725)]
    X = rng.poisson(rng.lognormal(5, 1, 800) * fold ** on[:, None] * rng.gamma(50, 1 / 50, (30, 800)))
    found = fit(X, 1)
    assert sorted(gene_lists(found)[0]) == list(range(60))
    assert sorted(gene_lists(found, direction="down")[0]) == list(range(60, 75))
    table = rank_genes(found).query("selected")
    assert ((table["direction"] == "down") == (table["fold_change"] < 1)).all() and len(table) == 75


def test_members_hold_their_false_discovery_rate(planted, model):
    members = planted[1].values[0] > 0
    listed = (model.gene_fdr_.values <= 0.05)[:, match_metagenes(model.gene_scores_.values, members * 1.0)]
    assert (listed & ~members).sum() <= 0.05 * listed.sum() and listed.sum() > members.sum() / 2
    forced = fit(planted_programs(800, n_programs=0, random_state=0)[0], 3)
    assert (forced.gene_fdr_ <= 0.05).sum() <= 3  # a forced program can be made of one noisy gene


def test_a_measurement_gets_a_slope_and_a_noise_column_changes_nothing(planted, model, tmp_path):
    rng = np.random.default_rng(0)
    age = xr.DataArray(rng.uniform(20, 70, (8, 6)), dims=("sample", "time"))
    slopes = xr.DataArray(rng.normal(0, 0.03, 800) * (rng.random(800) < 0.3), dims="gene")
    X = planted[0].assign_coords(age=age)
    assert abs(recovered(fit(X, adjust="age"), *planted[1:])[0] - recovered(model, *planted[1:])[0]) < 0.01
    X = X * np.exp(slopes * (age - 45))
    found = fit(X, adjust="age")
    assert found.n_components_ == 3 < fit(X).n_components_ and found.effects_ is None
    assert np.corrcoef(found.slopes_[:, 0], slopes)[0, 1] > 0.9
    found.save(tmp_path / "model.nc")
    np.testing.assert_allclose(
        load_model(tmp_path / "model.nc").activities(X[[3]]), found.H_[:, :, [3]], atol=1e-6
    )


def test_a_label_that_no_program_follows_leaves_a_small_study_as_it_is(study):
    small, unchanged = study[:2, :, :4], 0
    plain = fit(small)
    for seed in range(10):
        noisy = small.assign_coords(
            noise=(("sample", "time"), np.random.default_rng(seed).normal(size=(2, 4)))
        )
        unchanged += fit(noisy, adjust="noise").gene_scores_.equals(plain.gene_scores_)
    assert plain.n_components_ and unchanged >= 8
    with pytest.warns(UserWarning, match="No program follows 'noise', so only the tests are adjusted"):
        found = analyse(study.assign_coords(noise=("sample", [0, 1] * 4)), adjust="noise", n_resamples=0)
    assert found.model.effects_ is None and "noise" not in set(found.associations["factor"])


def test_at_a_given_rank_a_copy_takes_no_programs_place():
    X, folds, activities = planted_programs(pulse_width=np.inf, joiners=100, random_state=0)
    found = fit(X, 4)
    assert recovered(found, folds, activities)[1] > 0.9 and len(found.gene_changes(X)) > 70


def test_a_batch_that_follows_the_cell_types_does_not_erase_them():
    X, kind = cell_types(n_types=2)
    batch = np.where(np.random.default_rng(1).random(len(X)) < 0.9, kind, 1 - kind)
    found = fit(xr.DataArray(X, {"batch": ("sample", batch)}, ("sample", "gene")), adjust="batch")
    assert best_correlations(np.eye(2)[kind], found.H_.values[0].T).min() > 0.97


def test_a_column_is_known_by_its_own_heading(study):
    replicates = as_replicates(study).assign_coords(subject=("sample", np.tile(np.arange(10, 90, 10), 6)))
    found = fit(replicates.assign_attrs(subject_heading="donor"), 3, adjust="donor")
    assert found.effects_.sizes["level"] == 8 and found.slopes_ is None
