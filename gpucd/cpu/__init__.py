"""The CPU backend: NumPy arrays, and Numba loops on a pool of threads."""
