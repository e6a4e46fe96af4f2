"""The compiled solver against the plain one, and against the optimality conditions."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.special import kl_div

from ojsnmf_nb import KLNMF
from ojsnmf_nb.datasets import drifting_counts, toy_study
from ojsnmf_nb.solver._compiled.layout import from_blocks, to_blocks, totals_of
from ojsnmf_nb.solver._compiled.stepper import FastStepper, Problem, ReferenceStepper, solve
from ojsnmf_nb.solver._iteration import break_symmetry, descend
from ojsnmf_nb.solver._joint_initialization import joint_init
from ojsnmf_nb.solver._projection import kl_activities
from ojsnmf_nb.solver._setup import unit_free_penalties
from ojsnmf_nb.theory.model import Penalties, gradient, objective


def random_problem(seed):
    """Any shape, with each penalty, missing cells, a missed visit and uneven times switched on or off."""
    rng = np.random.default_rng(seed)
    T, n, m, r = rng.integers([1, 8, 2, 1], [7, 400, 40, 8])
    X = rng.poisson(rng.gamma(2, 1, (T, n, r)) @ rng.gamma(2, 1, (T, r, m))).astype(float)
    W, H = rng.uniform(0.1, 1, (T, n, r)) / n**0.5, rng.uniform(0.1, 1, (T, r, m)) * 10 * n**0.5
    if rng.random() < 0.5:
        X[:, :, 1:][rng.random((T, n, m - 1)) < 0.2] = np.nan
    if rng.random() < 0.5:
        X[0, :, 1], H[0, :, 1] = np.nan, 0
    strengths = rng.random(3) * (rng.random(3) < 0.7) * [0.2, 20, 2]
    times = np.cumsum(rng.uniform(0.2, 2, T)) if rng.random() < 0.5 else None
    return X, W, H, Problem(unit_free_penalties(X, r, *strengths), times, rng.choice([0, 500.0]))


def run_fast(X, W, H, problem, dtype, n_iter):
    with ThreadPoolExecutor(1) as pool:
        stepper = FastStepper(X, totals_of(X), W, H, problem, dtype, pool, 2)
        return descend(stepper, n_iter, tol=0)[0], *stepper.factors()


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-8), (np.float32, 3e-4)])
@pytest.mark.parametrize("seed", range(25))
def test_compiled_steps_follow_the_plain_ones(seed, dtype, rtol):
    X, W, H, problem = random_problem(seed)
    plain = ReferenceStepper(X, W, H, problem)
    history, fast_W, _ = run_fast(X, W, H, problem, dtype, 8)
    np.testing.assert_allclose(history, descend(plain, 8, tol=0)[0], rtol=rtol)
    np.testing.assert_allclose(fast_W, plain.W, atol=30 * rtol * plain.W.max())


@pytest.mark.parametrize("fixed_activities", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_baseline_is_stepped_alike_and_its_row_is_held(seed, fixed_activities):
    X, W, H, problem = random_problem(seed)
    W[:, :, 0] = W[0, :, 0]
    problem = problem._replace(baseline=True, fixed_activities=fixed_activities)
    plain = ReferenceStepper(X, W, H, problem)
    history, fast_W, _ = run_fast(X, W, H, problem, np.float64, 8)
    np.testing.assert_allclose(history, descend(plain, 8, tol=0)[0], rtol=1e-8)
    np.testing.assert_allclose(fast_W, plain.W, atol=1e-6 * plain.W.max())
    held = problem.held_rows(H.shape[1])
    np.testing.assert_allclose(plain.H[:, :held], H[:, :held], atol=1e-12 * H.max())


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-9), (np.float32, 1e-4)])
@pytest.mark.parametrize("rank", [1, 5, 8, 9, 16, 19])
def test_sparse_steps_follow_the_plain_ones(rank, dtype, rtol):
    rng = np.random.default_rng(rank)
    X = rng.poisson(0.3, (1, 300, 45)).astype(float)
    X[0, 5], X[0, :, 7], X[0, 10:14, 3] = 0, 0, np.nan
    W, H = rng.uniform(0.1, 1, (1, 300, rank)), rng.uniform(0.1, 1, (1, rank, 45))
    history, _, _ = run_fast(sparse.csr_array(X[0]), W, H, Problem(), dtype, 8)
    np.testing.assert_allclose(history, descend(ReferenceStepper(X, W, H, Problem()), 8, tol=0)[0], rtol=rtol)


@pytest.mark.parametrize("seed", range(25))
def test_history_never_rises_and_ends_at_the_objective(seed):
    X, W, H, problem = random_problem(seed)
    W, H, history, _ = solve(X, W, H, problem, max_iter=150, tol=1e-9)
    assert (np.diff(history) <= 0).all()
    assert history[-1] == pytest.approx(problem.value(X, W, H), rel=1e-6)


def violation(X, W, H, penalties, times):
    dW, dH = gradient(X, W, H, penalties, times)
    for_W = np.minimum(W / W.max(), dW / H.sum(axis=2).mean())
    for_H = np.minimum(H / H.max(), dH / W.sum(axis=1).mean())
    return max(np.abs(for_W).max(), np.abs(for_H).max())


@pytest.mark.parametrize(("tol", "allowed"), [(1e-6, 2e-2), (1e-13, 1e-4)])
@pytest.mark.parametrize("seed", range(6))
def test_result_meets_the_optimality_conditions(seed, tol, allowed):
    X, _, _ = drifting_counts(missing_entries=0.1 * (seed % 2), random_state=seed)
    penalties, times = unit_free_penalties(X, 5), np.arange(8.0) ** 1.5
    W, H, history, converged = solve(X, *joint_init(X, 5, seed), Problem(penalties, times), 5000, tol)
    assert converged
    assert history[-1] == pytest.approx(objective(X, W, H, penalties, times), rel=1e-6)
    assert violation(X, W, H, penalties, times) < allowed


@pytest.mark.parametrize("smoothness", [1e2, 1e4, 1e8])
def test_strong_smoothness_does_not_stall(smoothness):
    X, _, _ = drifting_counts(random_state=0)
    penalties = unit_free_penalties(X, 5, smoothness=smoothness)
    W, H, history, converged = solve(X, *joint_init(X, 5, 0), Problem(penalties))
    assert converged and len(history) < 200
    assert history[-1] < 1.0001 * solve(X, W, H, Problem(penalties), tol=1e-11)[2][-1]


def test_zeros_in_the_start_are_not_locked():
    X, _, _ = drifting_counts(random_state=0)
    problem = Problem(unit_free_penalties(X, 5))
    W, H, history, _ = solve(X, *joint_init(X, 5, 0), problem)
    W[:, :30] = np.roll(W[:, :30] * (W[:, :30] > 0.02), 1, axis=2)
    assert solve(X, W, H, problem)[2][-1] == pytest.approx(history[-1], rel=1e-3)


@pytest.mark.parametrize("stored", [np.asarray, lambda X: sparse.csr_array(X[0])])
def test_threads_give_the_same_bits(stored):
    rng = np.random.default_rng(0)
    X = stored(rng.poisson(1, (1, 6000, 150)).astype(float))
    start = rng.random((1, 6000, 4)), rng.random((1, 4, 150))
    one, *others = (solve(X, *start, Problem(Penalties(1, 0, 50)), 15, threads=k) for k in (1, 2, 3))
    assert all(np.array_equal(a, b) for other in others for a, b in zip(one, other))


@pytest.mark.parametrize(
    "view", [lambda A: A, lambda A: A.T, lambda A: A[::2, ::-1, 1:], lambda A: A[:1, :1]]
)
def test_layout_takes_any_memory_order(view):
    A = view(np.random.default_rng(0).random((5, 700, 9)))
    blocks = to_blocks(A, np.float64)
    np.testing.assert_array_equal(from_blocks(blocks, A.shape[1]), A)
    np.testing.assert_allclose(totals_of(A).genes, A.sum(axis=(0, 2)))
    np.testing.assert_allclose(totals_of(A).visits, A.sum(axis=1))


@pytest.mark.parametrize("seed", range(40))
def test_activities_meet_the_optimality_conditions(seed):
    rng = np.random.default_rng(seed)
    n, r = rng.integers([3, 1], [200, 12])
    W = rng.gamma(rng.choice([0.1, 1, 50]), 1, (n, r)) + 1e-6
    if seed % 4 == 0:
        W[:, 0] = W[:, -1]
    X = rng.poisson(W @ rng.gamma(0.5, 10 ** rng.uniform(-2, 3), (r, 5))).astype(float)
    X[1:][rng.random((n - 1, 5)) < 0.3] = np.nan
    H = kl_activities(X, W)
    measured = ~np.isnan(X)
    slope = 1 - (W.T @ np.nan_to_num(X / (W @ H + 1e-300))) / (W.T @ measured)
    share = H * (W.T @ measured) / (np.nansum(X, axis=0) + 1e-300)
    assert np.abs(np.minimum(share, slope)).max() < 1e-5
    assert np.isfinite(np.nansum(kl_div(X, W @ H)))


def identical_metagenes(W, H):
    "Copies of one metagene, in different sizes."
    sizes = np.linspace(1, 1.2, W.shape[2])
    return W.mean(axis=2, keepdims=True) * sizes, H.mean(axis=1, keepdims=True) / sizes[:, None]


@pytest.mark.parametrize("disturbance", [0, 1e-3])
@pytest.mark.parametrize(
    ("n_times", "strengths"), [(1, (0, 0, 0)), (6, (0, 0, 0)), (6, ()), (6, (0, 100, 0.3))]
)
def test_a_fit_from_identical_metagenes_leaves_the_saddle_point(n_times, strengths, disturbance):
    X = drifting_counts(60, 20, n_times, rank=3, drift=0.3, depth=300, random_state=0)[0]
    problem, good = Problem(unit_free_penalties(X, 3, *strengths)), joint_init(X, 3, 0)
    W, H = identical_metagenes(*good)
    W = W * (1 + disturbance * np.random.default_rng(1).random(W.shape))
    assert solve(X, W, H, problem, 3000)[2][-1] < 1.05 * solve(X, *good, problem, 3000)[2][-1]


@pytest.mark.parametrize("seed", range(10))
def test_symmetry_breaking_leaves_distinct_metagenes_alone(seed):
    _, W, H, _ = random_problem(seed)
    assert break_symmetry(W, H) is W
    W_same, _ = identical_metagenes(W, H)
    assert break_symmetry(W_same, H) is W_same


def test_symmetry_breaking_respects_what_is_held_fixed():
    X = drifting_counts(60, 20, 4, rank=3, random_state=0)[0]
    W, H = identical_metagenes(*joint_init(X, 3, 0))
    W_new, H_new, *_ = solve(X, W, H, Problem(baseline=True), 5)
    np.testing.assert_allclose(W_new[:, :, 0], W[:, :, 0], rtol=1e-5)
    np.testing.assert_allclose(H_new[:, 0], H[:, 0], rtol=1e-5)
    W_new, H_new, *_ = solve(X, W, H, Problem(fixed_activities=True), 5)
    np.testing.assert_allclose(H_new, H, rtol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_rows_of_any_length_are_stepped_as_dense_ones(seed):
    "From one stored value to rows that span several batches, with empty genes and missing values."
    rng = np.random.default_rng(seed)
    n, m, rank = rng.integers(2, 9), rng.integers(2, 4 + 5 * seed), rng.integers(1, 10)
    X = rng.poisson(3, (n, m)) * (rng.random((n, m)) < rng.random((n, 1)) ** 2) * 1.0
    X[0, 0] += 1
    X[-1] = 0
    if seed % 2:
        X[0, -1] = np.nan
    W, H = rng.random((1, n, rank)) + 0.1, rng.random((1, rank, m)) + 0.1
    dense, kept = (solve(A, W, H, Problem(), 3, 0) for A in (X[None], sparse.csr_array(X)))
    np.testing.assert_allclose(kept[2], dense[2], rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(kept[0] @ kept[1], dense[0] @ dense[1], rtol=1e-6, atol=1e-6)


def sparse_cells(rank):
    "Enough values for several tiles, with an empty gene, an empty cell and missing values."
    rng = np.random.default_rng(rank)
    X = rng.poisson(rng.gamma(0.5, 1, (90, 1)), (90, 1500)).astype(float)
    X[5], X[:, 7], X[10:14, [3, 1499]] = 0, 0, np.nan
    return X, rng.uniform(0.1, 1, (1, 90, rank)), rng.uniform(0.1, 1, (1, rank, 1500))


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-9), (np.float32, 1e-4)])
@pytest.mark.parametrize("rank", [3, 30, 40])
def test_tiles_follow_the_plain_steps_in_any_order_of_stored_values(rank, dtype, rtol):
    X, W, H = sparse_cells(rank)
    mirrored = sparse.csr_array(X[:, ::-1])
    backwards = sparse.csr_array((mirrored.data, 1499 - mirrored.indices, mirrored.indptr), X.shape)
    problem = Problem(Penalties(1, 0, 5), kappa=3, baseline=True)
    expected = descend(ReferenceStepper(X[None], W, H, problem), 6, tol=0)[0]
    for table in (sparse.csc_array(X), backwards):
        np.testing.assert_allclose(run_fast(table, W, H, problem, dtype, 6)[0], expected, rtol=rtol)
    assert not backwards.has_sorted_indices


def test_many_cells_make_32_pieces_and_the_same_bits_on_any_threads():
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.random((2100, 4000), np.float32) < 0.15, dtype=float)
    W, H = rng.random((1, 2100, 30)), rng.random((1, 30, 4000))
    stepper = FastStepper(X, totals_of(X), W, H, Problem(), np.float32, None, 1)
    assert min(len(stepper.sums.losses), len(stepper.data[1].losses)) >= 32
    one, *others = (solve(X, W, H, Problem(), 3, threads=k) for k in (1, 3, 40))
    assert all(np.array_equal(a, b) for other in others for a, b in zip(one, other))


def test_activities_do_not_depend_on_batch_storage_or_threads():
    X, W, _ = sparse_cells(6)
    baseline = np.linspace(0, 0.1, len(X))
    whole = kl_activities(X, W[0], baseline, n_jobs=1)
    np.testing.assert_array_equal(kl_activities(sparse.csr_array(X), W[0], baseline, n_jobs=2), whole)
    for chosen in ([3], [7, 1499, 20], []):
        np.testing.assert_array_equal(kl_activities(X[:, chosen], W[0], baseline), whole[:, chosen])
    with pytest.raises(ValueError, match="has 89 genes"):
        kl_activities(X[1:], W[0])


@pytest.mark.parametrize("seed", range(12))
def test_rounding_does_not_stall_a_sparse_fit(seed):
    table = sparse.csr_array(toy_study(random_state=seed)[0][0].T)
    model = KLNMF(3, tol=1e-10, random_state=0).fit(table)
    assert len(model.objective_history_) < model.max_iter
