"""Every construction, by name. Importing their modules declares them."""

from theory_checks.engine.theory import designs, noises, solutions  # noqa: F401
from theory_checks.engine.theory.construction import CONSTRUCTIONS, Construction

__all__ = ["CONSTRUCTIONS", "Construction"]
