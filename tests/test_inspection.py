"""What `describe_study` says about a study."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ojsnmf_nb import datasets
from ojsnmf_nb.inspection import describe_study


def test_influenza():
    X = datasets.load_influenza()
    found = describe_study(X.transpose("time", "gene", "sample").isel(time=slice(None, None, -1)))
    assert found.shape == X.shape and found.times == [str(time) for time in X.time.values]
    assert len(found.missing_visits) == 3 and found.n_missing == 0
    assert (found.low, found.high) == (X.min(), X.max())
    assert found.labels["label"] == "symptomatic (9), asymptomatic (8)"
    assert "101, 108 (hours)" in str(found)


@pytest.mark.parametrize(
    ("change", "scale"),
    [
        (lambda x: x, "linear"),
        (lambda x: x / x.max(), "linear"),
        (np.round, "counts"),
        (lambda x: x - 100, "linear with negatives"),
        (np.log2, "logs"),
        (np.log10, "logs"),
        (lambda x: np.log2(x / x.mean("sample")), "centred logs"),
        (lambda x: x * np.nan, "empty"),
    ],
)
def test_scale(change, scale):
    found = describe_study(change(datasets.load_influenza()[:, :300]))
    assert found.scale == scale and found.looks_logged == ("logs" in scale)


def test_gaps_faults_and_labels_by_visit():
    values = [[[1, np.nan], [np.inf, -2]], [[0, np.nan], [5, np.nan]]]
    coords = {
        "sample": ["a", "\x1b[31mb"],
        "time": pd.to_datetime(["2024-01-01", "2024-02-01"]),
        "batch": (("sample", "time"), [["x", ""], ["x", ""]]),
        "symbol": ("gene", ["MX1", "IRF7"]),
    }
    found = describe_study(xr.DataArray(values, coords, ("sample", "gene", "time")))
    assert found.missing_visits == [("\x1b[31mb", "2024-02-01")] and "\x1b" not in str(found)
    assert (found.n_missing, found.n_negative, found.n_zero, found.n_infinite) == (1, 1, 1, 1)
    assert found.labels == {"batch": "x (2); 1 missing; by visit"} and found.annotations == ["symbol"]


def test_a_plain_matrix_is_one_time_point():
    found = describe_study(np.ones((1, 3)))
    assert found.times == [] and dict(found.rows())["Shape"] == "1 sample × 3 genes × 1 time"
