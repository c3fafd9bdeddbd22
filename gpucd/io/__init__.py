"""Graphs and labels, from files and objects, and to files."""
