"""Trusted: theorems, and the only rules that make one."""
