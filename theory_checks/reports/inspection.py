"""An inspection as text, with plain words beside each number, and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import msgspec

from theory_checks.engine.inspect import RISK, Guarantees, Inspection, SupportFacts
from theory_checks.geometry.design import BORDERLINE

Line = tuple[str, str, str]
"""A quantity's name, its value and what it means."""

UNEQUAL_NORMS = 3
ANSWERS = {True: "yes", False: "no", None: "undecided"}
SURELY = f"with probability at least {1 - RISK:.0%}"


def as_json(found: Inspection) -> bytes:
    return msgspec.json.format(msgspec.json.encode({"format": 1, **asdict(found)})) + b"\n"


def as_text(found: Inspection) -> str:
    facts, support = found.design, found.support
    done = ", centred" * facts.intercept + ", standardized" * facts.standardized
    sections = {
        f"Design: {facts.n:,} rows, {facts.d:,} columns{done}": _design(found),
        f"The Lasso for {found.target!r}": _lasso(found),
    }
    if support:
        origin = "as given" if support.given else "as selected"
        sections[f"Support, {origin}: {_listed(support.columns)}"] = _support(support)
        sections["If that is the true support and the noise is Gaussian"] = _guarantees(
            found.guarantees, support, found.lasso.lam
        )
    return "\n\n".join(
        "\n".join([textwrap.fill(title, 100), *map(_aligned, lines)])
        for title, lines in sections.items()
    )


def _aligned(line: Line) -> str:
    name, value, meaning = line
    start = f"  {name:<23}{value:<21} "
    return textwrap.fill(meaning, 100, initial_indent=start, subsequent_indent=" " * len(start))


def _listed(names: Sequence[str], most: int = 12) -> str:
    shown = [name if name.isprintable() else repr(name) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys([f"{low:.4g}", f"{high:.4g}"]))


def _design(found: Inspection) -> Iterator[Line]:
    facts = found.design
    meaning = "The columns are independent, so least squares has one solution."
    if facts.rank < facts.d:
        meaning = "The columns are dependent, so least squares has many solutions."
    yield "rank", f"{facts.rank} of {facts.d}", meaning

    sizes = facts.column_norms
    meaning = "Root mean squares; the largest is K."
    if max(sizes) > UNEQUAL_NORMS * min(filter(None, sizes), default=0.0):
        meaning += " The penalty favours the large columns: consider --standardize."
    if zero := [name for name, size in zip(found.columns, sizes, strict=True) if not size]:
        meaning += f" Zero, and so never selected: {_listed(zero)}."
    yield "column norms", _span(min(sizes), max(sizes)), meaning
    if not (facts.centred or facts.intercept):
        yield "centred", "no", "Some means exceed the spread around them: consider --intercept."


def _lasso(found: Inspection) -> Iterator[Line]:
    lasso = found.lasso
    meaning = f"For the loss ‖y − Xw‖²/(2N). From lam_max = {lasso.lam_max:.4g} up, w is zero."
    yield "lam", f"{lasso.lam:.4g}", meaning
    meaning = _listed(lasso.selected) or "Give a smaller --lam, or a --support to inspect."
    yield "selected", f"{len(lasso.selected)} of {len(lasso.w)}", meaning
    meaning = "No other coefficients reach the same objective."
    if lasso.other_w:
        changes = [abs(a - b) for a, b in zip(lasso.w, lasso.other_w, strict=True)]
        moved = [found.columns[j] for j, size in enumerate(changes) if size > 1e-6 * max(changes)]
        meaning = f"Weight can move among {_listed(moved)} at no cost. The fit stays the same."
    elif lasso.unique is None:
        meaning = "The columns in play are dependent up to rounding."
    yield "unique", ANSWERS[lasso.unique], meaning


def _support(support: SupportFacts) -> Iterator[Line]:
    meaning = "Positive, so the data can tell these columns' coefficients apart."
    if not support.least_eigenvalue:
        meaning = "These columns are dependent, so no guarantee applies."
    yield "least eigenvalue", f"{support.least_eigenvalue:.3g}", meaning

    if (alpha := support.incoherence) is not None:
        meaning = "No column is left outside the support."
        if support.most_coherent is not None:
            nearest = _listed([support.most_coherent])
            meaning = f"Positive, so no other column mimics these; {nearest} comes nearest."
            if alpha <= BORDERLINE:
                meaning = f"Not positive: {nearest} mimics these columns, and may be selected "
                meaning += "however little noise there is."
        yield "incoherence", f"{alpha if abs(alpha) > BORDERLINE else 0:.3g}", meaning

    meaning = {
        True: "Positive, so a small loss means a small error, and without noise basis pursuit "
        "recovers any signal with this support and the signs that least squares gives it.",
        False: "The loss is flat along a direction that does not raise the l1 norm.",
        None: "It could not be shown to be positive.",
    }[support.nullspace_condition]
    yield "restricted eigenvalue", _span(*support.restricted_eigenvalue), meaning

    meaning = "Below 1, so at this lam every solution is zero off the support."
    if support.witness_zeta >= 1:
        meaning = "Not below 1, so at this lam a solution may use another column."
    yield "witness", f"{support.witness_zeta:.3g}", meaning


def _guarantees(bounds: Guarantees | None, support: SupportFacts, lam: float) -> Iterator[Line]:
    if bounds is None:
        yield "sigma", "unknown", "No row is left to estimate the noise from: give --sigma."
        return
    source = "as given" if bounds.sigma_given else "estimated by least squares on the support"
    yield "sigma", f"{bounds.sigma:.3g}", f"The noise's standard deviation, {source}."

    if bounds.l2_error is None:
        yield "l2 error", "no guarantee", "Theorem 1 needs a positive restricted eigenvalue."
    else:
        meaning = f"Theorem 1, for the constrained Lasso at the true l1 norm, {SURELY}."
        yield "l2 error", f"at most {bounds.l2_error:.3g}", meaning

    if bounds.lam_needed is None or bounds.detectable is None:
        yield "lam needed", "no guarantee", "Theorem 2 needs a positive incoherence."
        return
    meaning = (
        f"Theorem 2: from here up the solution is unique and selects no other column, {SURELY}. "
        f"The lam above is {'large enough' if lam >= bounds.lam_needed else 'too small'}. "
        f"The usual statement asks for {bounds.lam_textbook:.3g}."
    )
    yield "lam needed", f"{bounds.lam_needed:.3g}", meaning
    meaning = (
        "Theorem 2: at the lam needed, larger coefficients are selected with the right sign, "
        f"with probability at least {1 - 2 * RISK:.0%}. The smallest here is about "
        f"{support.smallest_coefficient:.3g}."
    )
    yield "detectable size", f"{bounds.detectable:.3g}", meaning
