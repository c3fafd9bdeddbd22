"""Graphs and labels, from files and to files."""

from gpucd.io.read import read_graph

__all__ = ["read_graph"]
