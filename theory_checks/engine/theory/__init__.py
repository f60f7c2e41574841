"""Instances that are built to meet the claims' premises, on which the theory itself is tested."""
