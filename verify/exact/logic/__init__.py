"""The logic between inequalities: formulas, identities, named facts and Z3."""
