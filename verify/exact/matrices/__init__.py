"""Identities between matrices of symbolic size: proved by rewriting, or refuted exactly."""
