"""The checker of inequalities on boxes."""
