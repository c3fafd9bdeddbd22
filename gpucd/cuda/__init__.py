"""The CUDA backend: CuPy arrays, and the raw kernels of cuda_kernels/. Only gpu.py imports CuPy."""
