"""Figures about partitions, as functions on arrays."""
