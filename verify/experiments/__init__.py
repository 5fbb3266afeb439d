"""Runs, sweeps and their stored files, and the experiments behind the figures."""
