import datetime as dt
import hashlib
import json
import pickle
from pathlib import Path

import h5netcdf
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse
from sklearn.exceptions import NotFittedError

from ojsnmf_nb import HONMF, KLNMF, OJSNMF, load_model
from ojsnmf_nb._util import files
from ojsnmf_nb.datasets import toy_study
from ojsnmf_nb.estimators import _model_files as netcdf
from ojsnmf_nb.estimators._model_files import from_plain, to_plain
from ojsnmf_nb.study._shapes import from_slices

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def study():
    X = from_slices(toy_study(n_genes=12, n_samples=4, n_times=3)[0], [0, 1.5, 7])
    X[0, :, 1] = np.nan
    genes = ["NA", "007", "=1+1", "IFN-β", *"abcdefgh"]
    return X.assign_coords(
        {"gene": genes, "sample": list("pqrs"), "dose mg/kg": ("sample", [1, np.nan, 2, 2])}
    )


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.nc"
    OJSNMF(2, random_state=0).fit(study).save(path)
    return path


def assert_same(model, loaded):
    assert type(loaded) is type(model) and vars(loaded).keys() == vars(model).keys()
    for name, value in vars(model).items():
        again = getattr(loaded, name)
        assert type(again) is type(value), name
        if isinstance(value, xr.DataArray):
            xr.testing.assert_identical(again, value)
        elif isinstance(value, np.ndarray):
            np.testing.assert_array_equal(again, value, strict=True)
        else:
            assert again == value, name


def round_trip(model, X, folder):
    model.fit(X).save(folder / "model.nc")
    loaded = load_model(folder / "model.nc")
    assert_same(model, loaded)
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        OJSNMF(2, random_state=0),
        OJSNMF(np.int64(3), penalties=(0.1, 2, 3), solver="mu", max_iter=5, tol=0),
        KLNMF(2, projection="nnls", random_state=0),
        HONMF((2, 2, 2), loss="kl", tol=1e-3, random_state=0),
    ],
    ids=repr,
)
def test_a_model_comes_back_whole(model, labelled, study, tmp_path):
    X = study.isel(time=0) if isinstance(model, KLNMF) else study
    round_trip(model, X if labelled else X.values, tmp_path)


def test_sparse_single_precision_input(study, tmp_path):
    round_trip(KLNMF(2, random_state=0), sparse.csr_array(study.values[:, :, 0].astype("f4")), tmp_path)


@pytest.mark.parametrize(
    "labels",
    [
        {"time": pd.date_range("2024-01-01", periods=3)},
        {"seen": ("sample", pd.date_range("2024-01-01", periods=4, tz="Europe/Rome"))},
        {"time": pd.to_timedelta([0, 1, 5], "h")},
        {"arm": ("sample", pd.Categorical(list("abab")))},
        {"time": ["before", "during", "after"]},
        {"sample": np.array([1, "1", None, 2.5], object)},
        {"sample": ["twin", "twin", "a\0b", ""]},
        {"gene": np.fromiter([("chr1", i) for i in range(12)], object)},
        {"flag": ("sample", [True, False, True, True]), "W": ("gene", np.arange(12, dtype="u1"))},
        {"column": (("sample", "time"), np.arange(12).reshape(4, 3).astype(str))},
    ],
    ids=lambda labels: repr(labels)[:40],
)
def test_labels_of_any_kind(labels, study, tmp_path):
    round_trip(OJSNMF(2, tol=1e-2, random_state=0), study.assign_coords(labels), tmp_path)


@pytest.mark.parametrize(
    "value",
    [
        [dt.date(2024, 1, 2), dt.datetime(2024, 1, 2, 3), dt.time(3), dt.timedelta(hours=2), b"\xff"],
        [pd.Timestamp("2024-01-02", tz="UTC"), pd.Period("2024-01"), pd.Interval(0, 1), 2**80, np.inf],
        {("a", 1): {"array": np.float32(0.1)}, 3: np.datetime64("2024-01-02")},
    ],
)
def test_plain_values_survive_json(value):
    assert from_plain(json.loads(json.dumps(to_plain(value)))) == value


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_generator_keeps_its_state(make, study, tmp_path):
    model = OJSNMF(2, random_state=make(0)).fit(study)
    model.save(tmp_path / "model.nc")
    assert load_model(tmp_path / "model.nc").random_state.random() == model.random_state.random()


def test_other_programs_can_read_the_file(saved):
    dataset = xr.load_dataset(saved)
    assert dataset.attrs["format_version"] == 2
    assert (
        dataset["W"].sel(gene="007", time=1.5).values.tolist() == load_model(saved).W_[1, 1].values.tolist()
    )


def test_any_flipped_bit_or_lost_byte_is_refused(saved, tmp_path):
    content, broken = saved.read_bytes(), tmp_path / "broken.nc"
    damages = [b"", content[:-1], content[:1000], content + b"\0", pickle.dumps(OJSNMF())]
    for place in [*range(0, len(content), 97), len(content) - 1]:
        damages.append(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
    for damage in damages:
        broken.write_bytes(damage)
        with pytest.raises(ValueError, match="broken.nc is damaged"):
            load_model(broken)


def test_a_newer_version_is_refused(saved, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        model = load_model(saved)
        patch.setattr(netcdf, "FORMAT_VERSION", 3)
        model.save(tmp_path / "new.nc")
    with pytest.raises(ValueError, match="newer format version 3.*Upgrade"):
        load_model(tmp_path / "new.nc")


@pytest.mark.parametrize(
    "attribute, old, new",
    [
        ("model", "OJSNMF", "builtins.print"),
        ("description", '"n_iter_"', '"__class__"'),
        ("description", '"n_iter_"', '"transform"'),
        ("description", '"tuple"', '"eval"'),
        ("description", '"solver"', '"unheard_of"'),
    ],
)
def test_a_file_can_name_nothing_but_a_model_and_its_parts(attribute, old, new, saved, tmp_path):
    path = tmp_path / "edited.nc"
    path.write_bytes(netcdf._sealed_content(saved))
    with h5netcdf.File(path, "r+") as file:
        file.attrs[attribute] = file.attrs[attribute].replace(old, new)
    path.write_bytes(path.read_bytes() + netcdf._seal(hashlib.sha256(path.read_bytes()).hexdigest()))
    with pytest.raises(ValueError, match="edited.nc"):
        load_model(path)


def test_a_failed_save_leaves_the_old_file(saved, tmp_path, monkeypatch):
    model, path = load_model(saved), tmp_path / "model.nc"
    path.write_bytes(b"old")
    with pytest.raises(NotFittedError):
        OJSNMF().save(path)
    with pytest.raises(ValueError, match="Cannot save.*object"):
        load_model(saved).set_params(random_state=object()).save(path)
    with pytest.raises(ValueError, match="folder that exists"):
        model.save(tmp_path / "nowhere" / "model.nc")

    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(files.os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["OJSNMF", "KLNMF", "HONMF"])
def test_version_1_files_still_load(name):
    model = load_model(FIXTURES / f"{name.lower()}_v1.nc")
    record = xr.load_dataset(FIXTURES / "study_v1.nc")
    X = record["X"].isel(time=0) if name == "KLNMF" else record["X"]
    assert type(model).__name__ == name
    np.testing.assert_allclose(model.transform(X), record[name], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("version", [1, 2])
def test_gene_programs_of_each_format_still_open(version):
    model = load_model(FIXTURES / f"gene_programs_v{version}.nc")
    X = xr.load_dataset(FIXTURES / f"gene_programs_study_v{version}.nc")["X"]
    np.testing.assert_allclose(model.activities(X), model.H_, atol=1e-4)
    assert model.n_components_ == 2 and model.effects_["value"].values.tolist() == ["a", "b"]
