"""The search for a proof or a counterexample on a box."""
