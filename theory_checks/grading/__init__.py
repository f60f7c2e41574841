"""Marking a class: the assignment, the submissions, their isolation, and what is handed back."""
