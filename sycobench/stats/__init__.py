"""Rates, intervals, the bootstrap and the permutation test: arrays in, numbers out."""
