"""LFR benchmark graphs.

A. Lancichinetti, S. Fortunato and F. Radicchi, "Benchmark graphs for testing community detection algorithms",
Physical Review E 78, 046110, 2008.
"""
