"""Runs the benchmarks, or those named, each in a process of its own. Use an otherwise idle machine."""

import platform
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd
from measuring import RESULTS
from threadpoolctl import threadpool_info

import ojsnmf_nb
from ojsnmf_nb._util.parallel import thread_count
from ojsnmf_nb.solver._compiled.kernels import VECTOR_BYTES

BENCHMARKS = [
    "startup",
    "plain_nmf",
    "joint_nmf",
    "scaling",
    "tucker",
    "reading",
    "command",
    "cells",
    "many_cells",
    "sparse_iteration",
    "functions",
]


def machine():
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).split(": ")[1]
    blas = next(library for library in threadpool_info() if library["user_api"] == "blas")
    facts = {"processor": processor, "threads": thread_count(), "vector bits": 8 * VECTOR_BYTES}
    facts |= {"BLAS": f"{blas['internal_api']} {blas['version']} {blas.get('architecture', '')}"}
    facts |= {"system": platform.system(), "Python": platform.python_version()}
    facts |= {"ojsnmf_nb": ojsnmf_nb.__version__}
    for package in ("numpy", "numba", "scikit-learn", "tensorly", "torch", "torchnmf", "nmf-rs"):
        with suppress(PackageNotFoundError):
            facts[package] = version(package)
    return facts


def note_machine(name):
    """Record what the benchmark `name` ran on, since the parts may be run at different times."""
    machines = pd.read_csv(RESULTS / "machine.csv", index_col=0, dtype=str)
    machines.loc[name] = pd.Series(machine()).astype(str)
    machines.to_csv(RESULTS / "machine.csv")


if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
        note_machine(name)
    print('To show the new figures: make outputs NBS="nbs/reference/benchmarks.ipynb nbs/index.ipynb" readme')
