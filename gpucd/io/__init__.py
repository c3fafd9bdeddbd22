"""Graphs from files, and labels to files."""

from gpucd.io.read import read_graph

__all__ = ["read_graph"]
