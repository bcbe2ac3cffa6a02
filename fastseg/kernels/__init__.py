"""Numba kernels on flat arrays, one algorithm a file. They check no bounds: callers check the input."""
