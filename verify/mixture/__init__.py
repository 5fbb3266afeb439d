"""The paper's model: derivation, feasibility, grids, regions, risk and experiments."""
