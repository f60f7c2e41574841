"""The catalog of claims as text. Nothing here loads numpy, so that `list` is instant."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping

from theory_checks.claims import CATALOG, PARTS, Claim, Outcome
from theory_checks.claims.notation import SYMBOLS

WIDTH = 100
ID_WIDTH = max(map(len, CATALOG))
_ANY_SYMBOL = re.compile("|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True))))
_WORD = re.compile(r"\b(?:[A-Za-z][a-z]{2,}|up|Pr)\b")


def by_part(ids: Iterable[str] = CATALOG) -> Iterator[tuple[str, list[Claim]]]:
    """Each heading, with those of the claims that fall under it."""
    chosen = set(ids)
    for part, heading in PARTS.items():
        if claims := [c for c in CATALOG.values() if c.part == part and c.id in chosen]:
            yield heading, claims


def listing() -> str:
    return "\n\n".join(
        "\n".join([heading, *(f"  {claim.id:<{ID_WIDTH}}  {claim.title}" for claim in claims)])
        for heading, claims in by_part()
    )


def premises_of(claim: Claim) -> str:
    return "; ".join(premise.text for premise in claim.premises) or "none"


def symbols_in(claim: Claim) -> dict[str, str]:
    """The symbols of its statement and premises, and those that their definitions use."""
    texts = [text for half in claim.halves for text in (half.statement, premises_of(half))]
    found: set[str] = set()
    for text in texts:
        new = set(_ANY_SYMBOL.findall(_WORD.sub("", text))) - found
        found |= new
        texts += [SYMBOLS[symbol] for symbol in new]
    return {symbol: meaning for symbol, meaning in SYMBOLS.items() if symbol in found}


def explanation(claim: Claim, instance: Mapping[str, str], outcome: Outcome) -> str:
    stated = [("about", claim.setting.text), ("premises", premises_of(claim))]
    stated.append(("statement", claim.statement))
    if chance := claim.frequency:
        stated.append(("under noise", f"{chance.statement}, if {premises_of(chance)}"))
    stated.append(("kind", claim.kind))
    steps = [(step, CATALOG[step].title) for step in claim.rests_on]
    worked = [*instance.items(), *(("premise", text) for text in outcome.premises)]
    worked += [
        ("compared", f"{lhs:.6g} ≤ {rhs:.6g} + slack {slack:.2g}")
        for lhs, rhs, slack in dict.fromkeys(outcome.inequalities)
    ]
    blocks = [
        f"{claim.id}: {claim.title}",
        _table(stated),
        textwrap.fill(claim.notes, WIDTH, initial_indent="  ", subsequent_indent="  "),
        "It rests on\n" + _table(steps) if steps else "",
        "A worked instance\n" + _table([*worked, ("verdict", outcome.verdict)]),
        "Notation\n" + _table(list(symbols.items())) if (symbols := symbols_in(claim)) else "",
    ]
    return "\n\n".join(filter(None, blocks))


def _table(rows: list[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in rows) + 4
    return "\n".join(
        textwrap.fill(
            text, WIDTH, initial_indent=f"  {label}".ljust(width), subsequent_indent=" " * width
        )
        for label, text in rows
    )


def markdown() -> str:
    """The notation and a table for each part, as the docs have them."""

    def row(*cells: str) -> str:
        return "| " + " | ".join(re.sub(r"([|*_])", r"\\\1", cell) for cell in cells) + " |"

    lines = ["### Notation", "", "| Symbol | Meaning |", "|---|---|"]
    lines += [row(symbol, meaning) for symbol, meaning in SYMBOLS.items()]
    for heading, claims in by_part():
        lines += [
            "",
            f"### {heading}",
            "",
            "| Id | Guarantee | Premises | Statement |",
            "|---|---|---|---|",
        ]
        for claim in claims:
            statement = ". Under noise, ".join(half.statement for half in claim.halves)
            lines.append(row(f"`{claim.id}`", claim.title, premises_of(claim), statement))
    return "\n".join(lines)
