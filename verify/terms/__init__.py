"""Trusted: the one language of terms and formulas, with its grammar and its printing."""
