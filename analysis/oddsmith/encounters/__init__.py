"""Fights and sieges, made by calling the rules' mechanics."""
