"""Algorithms on arrays. Nothing here knows about problems, solvers or claims."""
