"""Nonnegative Tucker: the fast solver against the plain one, and the estimators on awkward input."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize, nnls
from scipy.special import kl_div
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from ojsnmf_nb.estimators import HONMF
from ojsnmf_nb.estimators._honmf import OrthogonalTucker
from ojsnmf_nb.solver._projection import project_rows
from ojsnmf_nb.solver._tucker import _descend_core, fit_tucker
from ojsnmf_nb.theory.tensors import expand, planted_classes, to_tensor
from ojsnmf_nb.theory.tucker import (
    frobenius_error,
    gradient_in_part,
    gradient_parts,
    mu_tucker,
    random_tucker,
    tucker_loss,
)

both_losses = pytest.mark.parametrize("loss", ["ls", "kl"])


@pytest.fixture
def study():
    names = {"sample": list("abcdefghij"), "gene": [f"g{i}" for i in range(12)], "time": [0, 1, 3, 9]}
    return planted_classes(12, 4, 10)[0].assign_coords(names)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 8, 3)
    X = rng.gamma(0.7, 10.0 ** rng.integers(-3, 4), shape) * (rng.random(shape) < 0.8)
    X[rng.random(shape) < 0.2 * (seed % 2)] = np.nan
    X[0, 0, 0] = 1
    return X, random_tucker(X, tuple(rng.integers(1, shape + 1)), rng)


@both_losses
@pytest.mark.parametrize("seed", range(20))
def test_neither_solver_raises_the_loss_and_the_history_is_true(loss, seed):
    X, start = random_problem(seed)
    plain = mu_tucker(X, start, loss, 10)[1]
    assert np.all(np.diff(plain) <= 1e-10 * plain[0] + 1e-14)
    rounding = 1e-9 * (np.nansum(X**2 if loss == "ls" else X) + plain[0])
    for sweeps in (1, 2, 7, 40):
        model, history, _ = fit_tucker(X, start, loss, sweeps, tol=0)
        assert len(history) == sweeps + 1 and np.all(np.diff(history) <= 0)
        assert_allclose(history[-1], tucker_loss(X, model, loss), atol=rounding)
        assert all(part.min() >= 0 for part in model)
        assert history[1] < history[0] or history[0] < rounding


@both_losses
def test_the_fast_solver_ends_at_a_stationary_point_of_the_plain_loss(study, loss):
    X = to_tensor(study)
    X[::3, 1, ::2] = np.nan
    model, history, converged = fit_tucker(X, random_tucker(X, (3, 3, 2), 0), loss, tol=1e-9)
    assert converged and mu_tucker(X, model, loss, 20)[1][-1] > history[-1] * (1 - 1e-6)
    for part in range(4):
        negative, positive = (
            gradient_in_part(D, model, part) for D in gradient_parts(X, expand(model), loss)
        )
        assert np.all(negative <= 1.01 * positive)  # no entry, even at zero, still wants to grow


def test_core_steps_solve_the_kronecker_problem():
    rng = np.random.default_rng(0)
    G, U, S = (rng.normal(size=(9, rank)) for rank in (3, 2, 4))
    design, x, core = np.kron(np.kron(G, U), S), rng.normal(size=9**3), np.ones((3, 2, 4))
    _descend_core(core, (design.T @ x).reshape(core.shape), G.T @ G, U.T @ U, S.T @ S, 500)
    assert_allclose(core.ravel(), nnls(design, x)[0], atol=1e-8)


@both_losses
def test_a_noiseless_tensor_is_recovered_in_its_gaps(loss):
    X = expand(planted_classes(12, 5, 8)[1])
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    assert frobenius_error(X, fit_tucker(holed, random_tucker(holed, (3, 3, 2), 0), loss)[0]) < 0.02


def test_the_kl_projection_is_the_minimum():
    rng = np.random.default_rng(0)
    B, y = rng.random((3, 30)) ** 3, rng.poisson(4, 30).astype(float)
    best = minimize(lambda s: kl_div(y, s @ B).sum(), np.ones(3), bounds=[(1e-9, None)] * 3, tol=1e-13)
    assert_allclose(project_rows(y[None], B, "mu", "kl")[0], best.x, rtol=1e-3)


AWKWARD = {
    "constant": lambda X: X * 0 + 5,
    "all zero": lambda X: X * 0,
    "mostly zero": lambda X: X * (np.random.default_rng(0).random(X.shape) < 0.01),
    "huge range": lambda X: X * np.logspace(-12, 12, 12)[:, None],
    "integers": lambda X: X.astype(int),
    "float32": lambda X: X.astype(np.float32),
    "one time": lambda X: X[:, :, 0],
    "two times": lambda X: X[:, :, :2],
    "one sample": lambda X: X[:1],
}


@both_losses
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("init", ["random", "hosvd"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_values_give_finite_factors(study, kind, init, loss):
    X = AWKWARD[kind](study.values)
    model = HONMF(loss=loss, init=init, tol=1e-3, random_state=0).fit(X)
    for part in (model.core_, model.G_, model.U_, model.S_, model.objective_history_, model.transform(X)):
        assert np.isfinite(part).all()


@both_losses
@pytest.mark.parametrize("value", [0, np.nan])
def test_an_empty_gene_time_or_sample_gets_no_weight(study, loss, value):
    X = study.copy()
    X[0], X[:, 0], X[:, :, 0] = value, value, value
    model = HONMF((3, 2, 2), loss=loss, random_state=0).fit(X)
    assert not model.G_[0].any() and not model.U_[0].any()
    assert_allclose([model.S_[0], model.transform(X)[0]], value)
    assert_allclose(model.transform(study)[1:], model.transform(X)[1:], rtol=1e-3, atol=1e-3)


@both_losses
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**40])
def test_the_unit_does_not_matter(study, loss, unit):
    plain, scaled = (HONMF((3, 3, 2), loss=loss, random_state=0).fit_transform(study * u) for u in (1, unit))
    assert_allclose(scaled / unit, plain, atol=1e-4 * plain.max())


@both_losses
def test_projection_agrees_with_the_fit_alone_or_in_a_batch(study, loss):
    study[2, :, 1] = np.nan
    model = HONMF((3, 3, 2), loss=loss, random_state=0)
    S = model.fit_transform(study)
    assert_array_equal(S, model.transform(study))
    assert_allclose(S, model.S_, atol=0.01 * S.max())
    assert_allclose(model.transform(study.sel(sample="c")), S[[2]])
    assert_allclose(np.linalg.norm(model.inverse_transform(np.eye(2)), axis=(1, 2)), 1)


def test_genes_and_times_are_matched_by_name(study):
    model = HONMF((3, 3, 2), random_state=0).fit(study.transpose("time", "gene", "sample"))
    assert list(model.G_["gene"]) == list(study["gene"]) and list(model.S_["label"]) == list(study["label"])
    assert_allclose(model.transform(study[:, ::-1, ::-1]), model.transform(study))
    assert_allclose(
        model.transform(study[:, 3:]), model.transform(study.where(study.gene.isin(study.gene[3:])))
    )
    assert list(model.get_feature_names_out()) == ["honmf0", "honmf1"]


def test_restarts_keep_the_best_and_do_not_depend_on_workers(study):
    before, state = study.copy(), np.random.get_state()[1].copy()  # noqa: NPY002
    one, two = (HONMF((2, 2, 3), n_init=4, random_state=1, n_jobs=jobs).fit(study) for jobs in (1, 2))
    xr.testing.assert_identical(one.S_, two.S_)
    assert one.objective_history_[-1] <= HONMF((2, 2, 3), random_state=1).fit(study).objective_history_[-1]
    xr.testing.assert_identical(study, before)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


@pytest.mark.filterwarnings("ignore:Trying to compute SVD")
@pytest.mark.parametrize("ranks", [(1, 1, 1), (2, 2, 2), (12, 4, 10), (1, 1, 10)])
@pytest.mark.parametrize("make", [lambda ranks: HONMF(ranks, tol=1e-2, random_state=0), OrthogonalTucker])
def test_ranks_from_one_to_the_largest(study, make, ranks):
    S = make(ranks).fit_transform(study)
    assert S.shape == (10, ranks[2]) and np.isfinite(S).all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"ranks": (13, 2, 2)}, "gene rank .* 1 to 12"),
        ({"ranks": (2, 5, 2)}, "time rank"),
        ({"ranks": (2, 2, 0)}, "sample rank"),
        ({"ranks": (2, 2.5, 2)}, "whole number"),
        ({"ranks": 3}, "three numbers"),
        ({"loss": "l1"}, "loss"),
        ({"projection": "tf"}, "projection"),
        ({"init": "zero"}, "init"),
        ({"n_init": 0}, "n_init"),
        ({"tol": -1}, "tol"),
    ],
)
def test_bad_settings_are_refused(study, settings, message):
    with pytest.raises(ValueError, match=message):
        HONMF(**settings).fit(study)


def test_bad_values_are_refused(study):
    for X, message in [(study - 1, "Negative values"), (study + np.inf, "infinity"), (study * np.nan, "NaN")]:
        with pytest.raises(ValueError, match=message):
            HONMF().fit(X)
    with pytest.raises(ValueError, match="Impute them, or use HONMF"):
        OrthogonalTucker().fit(study.where(study > 0))


def test_running_out_of_sweeps_warns(study):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = HONMF(max_iter=3).fit(study)
    assert model.n_iter_ == 3 and not model.converged_


def test_hooi_projects_its_training_samples_onto_their_own_rows(study):
    model = OrthogonalTucker((3, 3, 2)).fit(study - 3)
    assert_allclose(model.transform(study - 3), model.S_, atol=1e-9)


@pytest.mark.parametrize("model", [HONMF(tol=1e-3), HONMF(loss="kl", tol=1e-3), OrthogonalTucker()], ids=repr)
@pytest.mark.slow
def test_scikit_learn_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
