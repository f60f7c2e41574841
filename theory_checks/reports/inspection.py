"""An inspection as text, with plain words beside each number, and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from decimal import ROUND_CEILING, Context

import msgspec
from rich.table import Column

from theory_checks.geometry.design import BORDERLINE
from theory_checks.geometry.inspection import (
    Guarantees,
    Inspection,
    Irrepresentable,
    LassoFacts,
    SupportFacts,
)
from theory_checks.geometry.sharper_bounds import (
    RISK,
    Bound,
    Coherence,
    ConeConstants,
    Rates,
    SignedRecovery,
)
from theory_checks.reports.columns import WIDTH, aligned

Line = tuple[str, str, str]
"""A quantity's name, its value and what it means."""

UNEQUAL_NORMS = 3
ANSWERS = {True: "yes", False: "no", None: "undecided"}
SURELY = f"with probability at least {1 - RISK:.0%}"


def as_json(found: Inspection) -> bytes:
    return msgspec.json.format(msgspec.json.encode({"format": 1, **asdict(found)})) + b"\n"


def as_text(found: Inspection) -> str:
    parts = [_section(title, lines) for title, lines in sections_of(found).items()]
    if found.reading:
        account = aligned([[line] for line in found.reading.account], Column(overflow="fold"))
        parts.insert(0, f"Data\n{account}")
    return "\n\n".join(parts)


def sections_of(found: Inspection) -> dict[str, Iterator[Line]]:
    """The lines under each title."""
    facts, support = found.design, found.support
    described = [f"{facts.n:,} rows", f"{facts.d:,} columns"]
    if facts.intercept:
        described.append("centred")
    if facts.standardized:
        described.append("standardized")
    sections = {
        f"Design: {', '.join(described)}": _design(found),
        f"The Lasso for {found.target!r}": _lasso(found),
    }
    if support:
        origin = "as given" if support.given else "as selected"
        sections[f"Support, {origin}: {_listed(support.columns)}"] = _support(support, found.cone)
        supposing = "If those are the true support and signs, and the noise is independent Gaussian"
        sections[supposing] = _guarantees(found.guarantees, support, found.lasso)
        if found.rates or found.signed_recovery:
            sections["On the same assumptions, for the penalized Lasso"] = _sharper(found, support)
    return sections


def _section(title: str, lines: Iterator[Line]) -> str:
    names, values = Column(min_width=21, no_wrap=True), Column(min_width=20, no_wrap=True)
    table = aligned(lines, names, values, Column(overflow="fold"))
    return f"{textwrap.fill(title, WIDTH)}\n{table}"


def _listed(names: Sequence[str], most: int = 12) -> str:
    shown = [name if name.isprintable() else repr(name) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys([f"{low:.4g}", f"{high:.4g}"]))


def _rounded_up(bound: float) -> str:
    """An upper bound to three digits, rounded up so that what is printed is still a bound."""
    return f"{float(Context(3, ROUND_CEILING).create_decimal(repr(bound))):.3g}"


def _beside_one(value: float) -> str:
    """The value to three digits, or to as many as show on which side of 1 it is."""
    return f"{value:.8g}" if f"{value:.3g}" == "1" else f"{value:.3g}"


def _design(found: Inspection) -> Iterator[Line]:
    facts = found.design
    meaning = "The columns are independent, so least squares has one solution."
    if facts.rank < facts.d:
        meaning = "The columns are dependent up to rounding, so least squares has many solutions."
    yield "rank", f"{facts.rank} of {facts.d}", meaning

    sizes = facts.column_norms
    meaning = "Root mean squares; the largest is K."
    if max(sizes) > UNEQUAL_NORMS * min(filter(None, sizes), default=0.0):
        meaning += " The penalty favours the large columns: consider --standardize."
    if zero := [name for name, size in zip(found.columns, sizes, strict=True) if not size]:
        kind = "Constant" if facts.intercept else "Zero"
        meaning += f" {kind}, and so never selected: {_listed(zero)}."
    yield "column norms", _span(min(sizes), max(sizes)), meaning
    if not (facts.centred or facts.intercept):
        yield "centred", "no", "Some means exceed the spread around them: consider --intercept."
    if found.coherence:
        yield _coherence(found.coherence, is_full_rank=facts.rank == facts.d)


def _coherence(found: Coherence, *, is_full_rank: bool) -> Line:
    meaning = "The most that one column overlaps another. "
    if is_full_rank:
        meaning += "Independent columns need no bound on it to recover a signal without noise."
    elif found.recovered:
        meaning += "Without noise, basis pursuit recovers any signal with at most "
        meaning += f"{found.recovered:,} nonzero{'' if found.recovered == 1 else 's'}."
    else:
        meaning += "Its guarantee is vacuous here: it covers no signal unless it is below 1."
    return "coherence", _beside_one(round(found.value, 12)), meaning


def _lasso(found: Inspection) -> Iterator[Line]:
    lasso = found.lasso
    meaning = f"For the loss ‖y − Xw‖²/(2N). From lam_max = {lasso.lam_max:.4g} up, w is zero."
    yield "lam", f"{lasso.lam:.4g}", meaning
    if lasso.selected:
        meaning = _listed(lasso.selected)
    elif lasso.lam_max:
        meaning = "Give a smaller --lam, or a --support to inspect."
    else:
        meaning = "No column is correlated with the target, so no lam selects one."
    yield "selected", f"{len(lasso.selected)} of {len(lasso.w)}", meaning
    meaning = "No other coefficients reach the same objective."
    if lasso.other_w:
        changes = [abs(a - b) for a, b in zip(lasso.w, lasso.other_w, strict=True)]
        moved = [found.columns[j] for j, size in enumerate(changes) if size > 1e-6 * max(changes)]
        meaning = f"Weight can move among {_listed(moved)} at no cost. The fit stays the same."
    elif lasso.unique is None:
        meaning = "The columns in play are dependent up to rounding."
    yield "unique", ANSWERS[lasso.unique], meaning


def _support(support: SupportFacts, cone: ConeConstants | None) -> Iterator[Line]:
    if support.least_eigenvalue:
        meaning = "Positive, so these columns are independent. The smaller it is, the further "
        meaning += "noise can move their coefficients."
    elif support.independent:
        meaning = "Lost in rounding, as these columns differ so in size: consider --standardize."
    else:
        meaning = "These columns are dependent up to rounding, so neither theorem applies."
    yield "least eigenvalue", f"{support.least_eigenvalue:.3g}", meaning

    if support.independent:
        yield _signs(support)
    if support.incoherence is not None:
        yield _incoherence(support.incoherence, support)
    if support.irrepresentable:
        yield _irrepresentable(support.irrepresentable)

    meaning = {
        True: "Positive, so without noise basis pursuit recovers any signal with this support and "
        "these signs.",
        False: "The loss is flat along a direction that does not raise the l1 norm of that fit.",
        None: "It could not be shown to be positive.",
    }[support.nullspace_condition]
    if not support.independent:
        meaning = "The loss is flat along a combination of these columns."
    yield "restricted eigenvalue", _span(*support.restricted_eigenvalue), meaning
    if cone:
        yield from _cone(cone)

    meaning = "Below 1, so for this target and lam every solution is zero off the support."
    if support.witness_zeta >= 1:
        meaning = "Not proved below 1, so at this lam a solution may use another column."
    yield "witness", _beside_one(support.witness_zeta), meaning


def _cone(cone: ConeConstants) -> Iterator[Line]:
    lower, upper = cone.compatibility
    meaning = "For any signs, over errors with at most 3 times as much l1 norm off the support as "
    if lower:
        meaning += "on it. Positive, so the penalized Lasso predicts at the fast rate."
    elif upper:
        meaning += "on it. It could not be shown to be positive."
    else:
        meaning += "on it. The loss is flat along one of them."
    yield "compatibility", _span(lower, upper), meaning
    if lower:
        meaning = "The restricted eigenvalue over those errors."
        yield "RE(S, 3)", _span(*cone.restricted_eigenvalue), meaning


def _signs(support: SupportFacts) -> Line:
    negative = [name for name, sign in zip(support.columns, support.signs, strict=True) if sign < 0]
    meaning = "Of least squares on these columns, the fit that stands in for the true w."
    if negative:
        meaning += f" Negative: {_listed(negative)}."
    return "signs", f"{len(negative)} of {len(support.signs)} negative", meaning


def _incoherence(alpha: float, support: SupportFacts) -> Line:
    if support.most_coherent is None or support.irrepresentable is None:
        return "incoherence", f"{alpha:.3g}", "No column is left outside the support."
    nearest = _listed([support.most_coherent])
    if alpha > BORDERLINE:
        meaning = f"Positive, as Theorem 2 needs. It is a worst case over signs, set by {nearest}."
    else:
        meaning = (
            f"Not positive. It is a worst case over signs: the irrepresentable value of {nearest} "
            f"is {_beside_one(1 - alpha)} for the worst, and "
            f"{_beside_one(support.irrepresentable.of_most_coherent)} for these."
        )
    return "incoherence", f"{alpha if abs(alpha) > BORDERLINE else 0:.3g}", meaning


def _irrepresentable(found: Irrepresentable) -> Line:
    meaning = f"The largest value for these signs, that of {_listed([found.column])}. "
    if found.value < 1 - BORDERLINE:
        meaning += "Below 1, so for a signal with these signs and little enough noise, some lam "
        meaning += "selects exactly this support."
    elif found.value > 1 + BORDERLINE:
        intruders = _listed(found.selected_without_noise) or "another column"
        meaning += f"Above 1: {intruders} may be selected however little noise there is."
    else:
        meaning += "It is 1 up to rounding, a tie that promises nothing."
    return "irrepresentable", _beside_one(found.value), meaning


def _guarantees(
    bounds: Guarantees | None, support: SupportFacts, lasso: LassoFacts
) -> Iterator[Line]:
    if bounds is None:
        yield "sigma", "unknown", "No row is left to estimate the noise from: give --sigma."
        return
    source = "as given" if bounds.sigma_given else "estimated by least squares on the support"
    meaning = f"The noise's standard deviation, {source}."
    if not (bounds.sigma_given and support.given):
        meaning += " The probabilities below are a guide: they are proved only for a sigma and a "
        meaning += "support that do not come from the target."
    yield "sigma", f"{bounds.sigma:.3g}", meaning
    yield _l2_error(bounds, support)

    if bounds.lam_needed is None or bounds.detectable is None:
        yield "lam needed", "no guarantee", "Theorem 2 needs a positive incoherence."
        return
    yield _lam_needed(bounds.lam_needed, bounds, lasso)
    at = "at the lam needed" if bounds.lam_needed else "as lam tends to 0"
    meaning = (
        f"Theorem 2: {at}, larger coefficients are selected with the right sign, "
        f"with probability at least {1 - 2 * RISK:.0%}. "
    )
    if support.largest_coefficient > bounds.detectable:
        meaning += f"The smallest here is about {support.smallest_coefficient:.3g}."
    else:
        meaning += f"That covers none here: the largest is about {support.largest_coefficient:.3g}."
        meaning += " So it is vacuous."
    yield "detectable size", _rounded_up(bounds.detectable), meaning


def _l2_error(bounds: Guarantees, support: SupportFacts) -> Line:
    if bounds.l2_error is None:
        return "l2 error", "no guarantee", "Theorem 1 needs a positive restricted eigenvalue."
    if bounds.l2_vacuous:
        meaning = (
            f"Theorem 1 gives {bounds.l2_error:.3g}, but no error can exceed "
            f"2R = {2 * support.l1_norm:.3g}, where the radius R is the l1 norm of that fit."
        )
        return "l2 error", "vacuous", meaning
    meaning = f"Theorem 1, for the constrained Lasso at the true l1 norm, {SURELY}."
    return "l2 error", f"at most {_rounded_up(bounds.l2_error)}", meaning


def _lam_needed(needed: float, bounds: Guarantees, lasso: LassoFacts) -> Line:
    meaning = (
        f"Theorem 2: above this the solution is unique and selects no other column, {SURELY}. "
    )
    if needed >= lasso.lam_max:
        meaning += "That is vacuous here: it is past lam_max, where nothing is selected. "
    elif lasso.lam >= needed:
        meaning += "The lam above is large enough. "
    else:
        meaning += "The lam above is too small for the theorem, though it may still do. "
    meaning += f"The usual statement asks for {bounds.lam_textbook:.3g}."
    return "lam needed", _rounded_up(needed), meaning


def _sharper(found: Inspection, support: SupportFacts) -> Iterator[Line]:
    if found.rates:
        yield from _rates(found.rates, found.lasso)
    if found.signed_recovery:
        yield _signed_recovery(found.signed_recovery, support)


def _rates(rates: Rates, lasso: LassoFacts) -> Iterator[Line]:
    meaning = f"Twice the noise level. At this lam the error bounds below hold together, {SURELY}."
    if rates.lam >= lasso.lam_max:
        meaning += " It is past lam_max, where nothing is selected."
    yield "lam for the bounds", f"{rates.lam:.4g}", meaning
    origin = "the compatibility constant" if rates.is_fast else "the slow rate"
    yield _error("prediction error", rates.prediction, origin)
    yield _error("l1 error", rates.l1_error, "the compatibility constant")
    yield _error("l2 error", rates.l2_error, "RE(S, 3)")


def _error(name: str, bound: Bound | None, origin: str) -> Line:
    if bound is None:
        return name, "no guarantee", f"It needs a positive lower bound on {origin}."
    if bound.vacuous:
        meaning = f"From {origin} it is {bound.value:.3g}, and w = 0 has about {bound.of_zero:.3g}."
        return name, "vacuous", meaning
    meaning = f"From {origin}. For w = 0 it is about {bound.of_zero:.3g}."
    return name, f"at most {_rounded_up(bound.value)}", meaning


def _signed_recovery(found: SignedRecovery, support: SupportFacts) -> Line:
    meaning = (
        f"From the irrepresentable value: lam = {found.lam:.4g} selects exactly this support and "
        f"these signs, with probability at least {1 - 2 * RISK:.0%}, if every coefficient is above "
        f"{_rounded_up(found.size)}. The smallest here is about {support.smallest_coefficient:.3g}."
    )
    return "exact recovery", "vacuous" if found.vacuous else f"at lam = {found.lam:.4g}", meaning
