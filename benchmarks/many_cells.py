"""A fit to 100,000 cells beside release 0.2.1, and the whole command on up to a million cells from disk.

Needs AnnData, Unix, and 22 GB in the temporary folder. Given a file, it prints the figures of one fit to it.
"""

import json
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

import anndata
import pandas as pd
from measuring import run_command, run_with_release, timed, write
from simulated_cells import SHARES, type_precisions, write_cells

from ojsnmf_nb import GenePrograms

RARE = [f"cell_type {kind}" for kind in range(len(SHARES)) if SHARES[kind] == SHARES.min()]


def precision_figures(types, H):
    precisions = type_precisions(types, H)
    return {"precision": precisions.mean(), "rare_precision": precisions[RARE].mean()}


def serial_seconds(work):
    """The seconds for which `work` keeps this thread busy with something that the cores do not share out."""
    own, done, seconds = threading.get_ident(), threading.Event(), [0.0]

    def shares_out(frame):
        code = frame.f_code
        here = "concurrent" in code.co_filename or (code.co_name == "_run" and "stepper" in code.co_filename)
        return here or (frame.f_back is not None and shares_out(frame.f_back))

    def watch():
        before = time.perf_counter()
        while not done.wait(0.01):
            now = time.perf_counter()
            seconds[0] += (now - before) * (not shares_out(sys._current_frames()[own]))
            before = now

    threading.Thread(target=watch).start()
    work()
    done.set()
    return seconds[0]


def fit_row(cells, n_jobs=None):
    GenePrograms(30, max_iter=3, tol=0, random_state=0).fit(cells.X[:1000])  # compiles
    model, seconds = timed(GenePrograms(30, random_state=0, n_jobs=n_jobs, progress=False).fit, cells.X)
    return {"seconds": seconds} | precision_figures(cells.obs["cell_type"], model.H_.values[0])


def fit_rows(path):
    from ojsnmf_nb.programs import _constants as constants

    cells = anndata.read_h5ad(path)
    rows = {"release 0.2.1": run_with_release(__file__, path), "now": fit_row(cells)}
    serial = serial_seconds(lambda: GenePrograms(30, random_state=0, progress=False).fit(cells.X))
    rows["now, on one thread"] = fit_row(cells, 1) | {"serial_seconds": serial}
    constants.MAX_OBSERVATIONS = len(cells)
    rows["now, without sampling"] = fit_row(cells)
    return [{"fit": name} | row for name, row in rows.items()]


def command_row(path):
    measured = run_command(["fit", path, "--out", out := path.with_suffix("")])
    annotated = anndata.read_h5ad(out / "annotated.h5ad", backed="r")
    H, types = annotated.obsm["X_ojsnmf"][:100_000].T, annotated.obs["cell_type"]
    sizes = {"file_mb": path.stat().st_size / 1e6, "report_mb": (out / "report.html").stat().st_size / 1e6}
    shutil.rmtree(out)
    return (
        {"cells": len(types), "programs": len(H)} | measured | sizes | precision_figures(types[:100_000], H)
    )


if __name__ == "__main__" and sys.argv[1:]:
    print(json.dumps(fit_row(anndata.read_h5ad(sys.argv[1]))))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_cells(Path(folder, f"{count}.h5ad"), count) for count in (100_000, 1_000_000)]
        write("cells_scaling", pd.DataFrame(map(command_row, paths)))
        write("cells_fit", fit_rows(paths[0]))
