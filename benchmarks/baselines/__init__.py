"""Hand-written NumPy and Numba versions of each rule, for the benchmarks to race against.

They import nothing from Oddsmith, so they also check its answers. Each covers what its `CASES`
need, with the rulebook's numbers already looked up, and plays every trial.
"""
