"""What the report says of single cells, against planted roles and the numbers."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse

from ojsnmf_nb import analyse, write_results
from ojsnmf_nb.analysis import _report
from ojsnmf_nb.analysis._anndata_output import stored_embedding
from ojsnmf_nb.analysis._cells import (
    DEPTH,
    _places,
    _summary,
    cell_sample,
    cell_section,
    program_roles,
    quality_measures,
)
from ojsnmf_nb.association._table import read_activities
from ojsnmf_nb.plots import plot_activity
from ojsnmf_nb.study._shapes import SparseValues
from ojsnmf_nb.study._study import as_study

TYPES = np.repeat(["B", "NK", "T"], 200)
PLACE = np.arange(600)


@pytest.fixture
def planted():
    rng = np.random.default_rng(0)
    measures = pd.DataFrame({DEPTH: rng.normal(0, 0.2, 600) + 2 * (TYPES == "B"), "mito": rng.random(600)})
    programs = [
        TYPES == "B",  # whose cells are also the deepest
        TYPES != "B",
        (TYPES == "T") & (PLACE % 4 == 0),
        PLACE % 5 < 2,
        measures["mito"],
        3 - measures[DEPTH],
        PLACE % 200 == 0,
    ]
    return pd.DataFrame(np.array(programs, float).T + rng.uniform(0, 0.05, (600, 7))), measures


def test_each_planted_role_is_found_and_its_sentence_holds_the_numbers(planted):
    roles = program_roles(planted[0], TYPES, planted[1])
    assert {a: (role, sentence) for a, role, sentence in roles.itertuples()} == {
        0: ("identity", "It is on in 100% of B, and in 0% of the other cells."),
        1: ("identity", "It is on in 100% of NK and 100% of T, and in 0% of the other cells."),
        2: ("within a type", "It is on in 25% of T, and in 0% of the other cells."),
        3: ("shared", "It is on in 40% of B, 40% of NK and 40% of T."),
        4: ("technical", "It correlates with mito at 1.00, and at 1.00 within types."),
        5: ("technical", "It correlates with the log of depth at -1.00, and at -1.00 within types."),
        6: ("few cells", "It is on in only 3 of the 600 cells: a rare type, or an artefact."),
    }
    assert _summary(roles, True) == (
        "Of the 7 programs, 2 mark the identity of cell types, 1 varies within one type, 1 is shared by "
        "several types, 2 follow a measure of quality and 1 is on in fewer than 20 cells."
    )


@pytest.mark.parametrize("types", [np.full(600, ""), np.full(600, "T")])
def test_without_types_nothing_is_called_an_identity_or_shared(planted, types):
    roles = program_roles(planted[0], types, planted[1])
    assert set(roles["role"]) == {"technical", "few cells", "other"}
    assert roles["sentence"][3] == "It is on in 40% of the cells."


def test_noise_is_neither_an_identity_nor_technical(planted):
    H = pd.DataFrame(np.random.default_rng(1).exponential(0.5, (600, 30)))
    assert set(program_roles(H, TYPES, planted[1])["role"]) == {"shared"}


def test_gene_families_are_found_by_their_symbols():
    genes = ["mt-Co1", "MTOR", "RPL13A", "Rps4x", "RPLP0", "RPS18_ENSG1", "RPS6KA1", "RPA1"]
    measures = quality_measures(as_study(pd.DataFrame(np.ones((2, 8)), columns=genes)))
    np.testing.assert_allclose(measures.iloc[0], [np.log(8), 1 / 8, 4 / 8])


def test_a_sample_of_many_cells_is_small_and_keeps_a_rare_program():
    H = pd.DataFrame({0: np.arange(200_000) % 20_000 == 7}, dtype=float)
    chosen = cell_sample(H, 2000)
    assert len(chosen) <= 2010 and H[0][chosen].sum() == 10


@pytest.fixture(scope="module")
def found():
    kind = np.arange(150) % 3
    counts = np.random.default_rng(0).poisson(0.5 + 8 * (np.arange(90) // 15 == kind[:, None]))
    names = np.array(["<b>B</b>", "$NK$", "T"])[kind]
    labels = {"sample": [f"c{k}" for k in range(150)], "cell_type": ("sample", names)}
    cells = xr.DataArray(SparseValues(sparse.csr_array(counts)), labels, ("sample", "gene"))
    return analyse(cells, 3, n_resamples=0, progress=False)


@pytest.mark.slow
def test_the_page_shows_each_program_with_its_role_and_its_map(found, tmp_path):
    assert "figure_by_type.svg" in write_results(found, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Of the 3 programs, 3 mark the identity of cell types." in page
    assert "The map is a t-SNE of the activities. It shows all 150 cells." in page
    assert len(re.findall("data:image/jpeg", page)) == 4 and "<b>B" not in page


def test_the_users_embedding_is_matched_by_name(found):
    own = np.c_[np.arange(150.0), np.zeros(150)][:49:-1]
    embedding = stored_embedding({"X_pca": -own, "X_umap": own}, found.study["sample"].values[:49:-1])
    places, sentence = _places(replace(found, embedding=embedding), pd.DataFrame(found.model.H_[0].values.T))
    assert (places[0] == places.index).all()
    assert sentence == "The map is your embedding, X_umap. It shows 100 of the 150 cells."


@pytest.mark.slow
@pytest.mark.parametrize("rank, words", [(1, "left to right"), (2, "against")])
def test_one_or_two_programs_are_their_own_map(found, rank, words):
    small = analyse(found.study, rank, n_resamples=0, progress=False)
    section = cell_section(small, read_activities(small.activities), dict.fromkeys(range(rank), "a"))
    assert words in section["map_source"] and len(section["maps"]) == rank


@pytest.mark.slow
def test_further_pictures_of_a_program_give_way_to_the_size_of_the_page(found, tmp_path, monkeypatch):
    arm = np.where(found.model.H_[0, 0] > 0.5, "a", "b")
    labelled = analyse(found.study.assign_coords(arm=("sample", arm)), 3, n_resamples=0, progress=False)
    assert "figure_activity_0_1.svg" in write_results(labelled, tmp_path / "all")
    monkeypatch.setattr(_report, "MAX_FIGURE_BYTES", 0)
    drawn = {name for name in write_results(labelled, tmp_path / "few") if "figure_activity" in name}
    assert drawn == {f"figure_activity_{a}.svg" for a in range(3)}


@pytest.mark.slow
def test_a_page_that_would_be_too_large_links_to_its_last_pictures(found, tmp_path, monkeypatch):
    write_results(found, tmp_path / "whole")
    limit = (tmp_path / "whole" / "report.html").stat().st_size - 100
    monkeypatch.setattr(_report, "MAX_PAGE_BYTES", limit)
    write_results(found, tmp_path)
    page = (tmp_path / "report.html").read_bytes()
    (linked,) = re.findall(r'<a href="(figure_.*?)"', page.decode())
    assert len(page) <= limit and (tmp_path / linked).exists()


def test_thousands_of_dots_are_drawn_as_pixels():
    labels = {"cell_type": ("sample", (np.arange(5000) % 20).astype(str))}
    H = xr.DataArray(np.random.default_rng(0).random((1, 1, 5000)), labels, ("time", "metagene", "sample"))
    image = _report._svg(partial(plot_activity, H, 0, "cell_type"), "A title", None)
    assert image.count(b"<image") == 1 and image.count(b"<use") < 100
