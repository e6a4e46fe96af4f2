"""What the benchmarks share: a clock, an independent loss, test data and a place for the results."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import kl_div

RESULTS = Path(__file__).parent / "results"


def timed(function, *args, **kwargs):
    """The function's result, and the seconds that it took."""
    began = time.perf_counter()
    return function(*args, **kwargs), time.perf_counter() - began


def run_command(words):
    """The wall time, processor time and peak memory of `ojsnmf` with these arguments, in a new process."""
    began = time.perf_counter()
    command = [sys.executable, "-c", "from ojsnmf_nb.cli import main; main()", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The command failed: {words}")
    return {
        "seconds": time.perf_counter() - began,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
    }


def write(name, rows):
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.7g")
    print(
        f"{name}: {len(table)} rows written" if len(table) > 70 else table.to_string(index=False), flush=True
    )


def kl_loss(X, W, H):
    """KL(X, WH) in double precision, by SciPy and not by any contender."""
    W, H = np.asarray(W, float), np.asarray(H, float)
    if not sparse.issparse(X):
        return kl_div(X, W @ H).sum()
    genes, samples = X.tocoo().coords
    fitted = sum(w[genes] * h[samples] for w, h in zip(W.T, H))
    return (kl_div(X.data, fitted) - fitted).sum() + W.sum(axis=0) @ H.sum(axis=1)


def poisson_counts(shape, rank, seed):
    """Counts of the shape (..., gene, sample) round a product of exponential factors."""
    *lead, n, m = shape
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.gamma(1, 1, (n, rank)) @ rng.gamma(1, 1, (*lead, rank, m))).astype(float)


def time_to_reach(target, model, fit, loss):
    """Find the first iteration at or below `target`, then time whole fits that stop there.

    Returns the median seconds of five, the iterations and the recomputed loss. A miss takes for ever.
    """
    history = fit(model).objective_history_
    if history[-1] > target:
        return np.inf, len(history) - 1, loss(model)
    for iterations in range(max(np.argmax(history <= target), 1), len(history)):
        if (reached := loss(fit(model.set_params(max_iter=int(iterations), tol=0)))) <= target:
            return np.median([timed(fit, model)[1] for _ in range(5)]), iterations, reached
    return np.inf, len(history) - 1, loss(model)


def run_with_release(script, *arguments, commit="60c9d17"):
    """The JSON that `script` prints with the `ojsnmf_nb` of release 0.2.1, from the Git history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = [
            "git",
            "-C",
            RESULTS.parents[1],
            "archive",
            "--output",
            f"{folder}/old.tar",
            commit,
            "ojsnmf_nb",
        ]
        subprocess.run(archive, check=True)
        shutil.unpack_archive(f"{folder}/old.tar", folder)
        command, settings = (
            [sys.executable, script, *map(str, arguments)],
            os.environ | {"PYTHONPATH": folder},
        )
        return json.loads(subprocess.run(command, env=settings, stdout=subprocess.PIPE, check=True).stdout)
