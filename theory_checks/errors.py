"""The errors that a user is meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad usage or input. The command line prints the message and exits 2."""


class Uncertified(ArithmeticError):
    """No method found a reference solution whose optimality could be proved."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    from difflib import get_close_matches

    known = list(known)
    nearest = get_close_matches(str(name), known, n=1)
    listed = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
    remedy = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {listed}"
    return InputError(f"unknown {what} {name!r}; {remedy}")
