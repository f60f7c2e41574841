"""A user's solver: finding it, calling it by its convention, and the process that it runs in."""
