"""Races against hand-written NumPy and Numba. Run each module with `python -m`."""
