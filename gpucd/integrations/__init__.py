"""gpucd inside other libraries. NetworkX imports this package whenever it is imported itself, so it stays light."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpucd.integrations import networkx as networkx
    from gpucd.integrations import scanpy as scanpy


def __getattr__(name: str) -> object:
    if name not in ("networkx", "scanpy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
