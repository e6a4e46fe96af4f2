"""Nonnegative matrix and tensor factorization for gene x sample x time expression data."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.0"

# Every supported name, by task and by the module that it is imported from. The API reference follows this
# table, and the tests hold the modules to it. Apart from `theory` and `papers`, all else is private.
_SUPPORTED = {
    "Read a study": {
        "readers": "read_expression",
        "inspection": "describe_study StudyDescription",
        "gene_sets": "read_gmt match_gene_sets MatchedSets",
        "limits": "MAX_VALUES MAX_LOADED MAX_LOADED_ROWS MAX_NAMES MAX_BYTES MAX_LINE_BYTES",
    },
    "Load a data set": {
        "datasets": """
            load_influenza load_ifnb load_ifnb_honmf load_ifnb_full load_leukemia load_colon load_srbct
            load_medulloblastoma load_reactome fetch_all DownloadError toy_study drifting_counts
            planted_programs load_mouse load_pbmc
            INFLUENZA_TABLE INFLUENZA_SHEET IFNB_MONTHS
            load_faces load_swimmer load_moffett load_piano load_reuters load_mutations load_mixture
        """,
    },
    "Prepare the data": {
        "scales": "change_scale",
        "preprocessing": """
            GeneFilter GeneScaler count_missing complete_cases MeanImputer KNNImputer3 SVDImputer3
        """,
    },
    "Fit a model": {
        "estimators": "GenePrograms OJSNMF KLNMF HONMF load_model",
    },
    "Choose the rank and the penalties": {
        "selection": "select_rank RankSelection consensus Consensus tune_strengths reach_target Tuning",
        "stability": "resample_stability Stability",
    },
    "Interpret the metagenes": {
        "genes": "rank_genes gene_lists gene_changes",
        "enrichment": "enrich measured_genes",
        "association": "associate skipped_labels",
    },
    "Classify samples": {
        "classify": """
            classify_study Classification evaluate Evaluation FactorNeighbours TuckerNeighbours
            BasisClassifier NMFGeneSelector
        """,
    },
    "Plot": {
        "plots": """
            plot_programs plot_metagene plot_activity plot_gene plot_convergence plot_rank_curve
            plot_consensus
        """,
        "style": "use_style",
    },
    "Run a whole analysis": {
        "analysis": "analyse Analysis annotate",
        "outputs": "write_results",
        "terminal": "workers",
        "cli": "main app",
        "stored": "load_result",
    },
}
_HOMES = {
    name: module for task in _SUPPORTED.values() for module, names in task.items() for name in names.split()
}

# The names of daily use, which can also be imported from here.
__all__ = [
    "HONMF",
    "KLNMF",
    "OJSNMF",
    "GenePrograms",
    "analyse",
    "associate",
    "change_scale",
    "classify_study",
    "datasets",
    "describe_study",
    "enrich",
    "gene_lists",
    "load_model",
    "plot_activity",
    "plot_consensus",
    "plot_convergence",
    "plot_gene",
    "plot_metagene",
    "plot_programs",
    "plot_rank_curve",
    "rank_genes",
    "read_expression",
    "read_gmt",
    "resample_stability",
    "select_rank",
    "write_results",
]

if TYPE_CHECKING:
    from . import datasets
    from .analysis import analyse
    from .association import associate
    from .classify import classify_study
    from .enrichment import enrich
    from .estimators import HONMF, KLNMF, OJSNMF, GenePrograms, load_model
    from .gene_sets import read_gmt
    from .genes import gene_lists, rank_genes
    from .inspection import describe_study
    from .outputs import write_results
    from .plots import (
        plot_activity,
        plot_consensus,
        plot_convergence,
        plot_gene,
        plot_metagene,
        plot_programs,
        plot_rank_curve,
    )
    from .readers import read_expression
    from .scales import change_scale
    from .selection import select_rank
    from .stability import resample_stability
else:
    # Imported on first use, so that `ojsnmf --help` does not wait for scikit-learn and Numba. A type checker
    # must not see this function, or it would accept any name.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return import_module(f".{name}", __name__)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
