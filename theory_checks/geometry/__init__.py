"""Facts about a design: its rank, nullspace, restricted eigenvalue, incoherence and witness."""
