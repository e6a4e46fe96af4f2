"""Nonnegative matrix and tensor factorization for gene x sample x time expression data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["HONMF", "KLNMF", "OJSNMF", "datasets", "load_model", "read_expression", "select_rank"]

if TYPE_CHECKING:
    from . import datasets
    from .estimators import KLNMF, OJSNMF
    from .honmf import HONMF
    from .loading import load_model
    from .readers import read_expression
    from .selection import select_rank

# Imported on first use, so that `ojsnmf --help` does not wait for scikit-learn and Numba.
_HOMES = {
    "KLNMF": "estimators",
    "OJSNMF": "estimators",
    "HONMF": "honmf",
    "load_model": "loading",
    "read_expression": "readers",
    "select_rank": "selection",
}


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module(".datasets", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
