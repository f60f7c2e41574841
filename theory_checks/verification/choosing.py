"""From what a user asks for to the claims to search: ids, conjectures and files of conjectures."""

import os
import shlex
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from theory_checks.claims.claim import CATALOG, Claim, named
from theory_checks.claims.conjecture import Conjecture
from theory_checks.errors import InputError, unknown
from theory_checks.records.case import Case
from theory_checks.solvers.sources import import_file

Wanted = Claim | str | os.PathLike[str]


class Chosen(NamedTuple):
    claim: Claim
    file: str | None = None
    """The file of conjectures that it came from."""

    @property
    def is_conjecture(self) -> bool:
        return isinstance(self.claim, Conjecture)

    def replay_words(self, case: str) -> str:
        """A command that works when pasted or, for a conjecture that has no file, Python."""
        if self.is_conjecture and not self.file:
            name = getattr(self.claim.sides, "__name__", "conjecture")
            return f"print(tc.replay({case!r}, {name}))"
        return shlex.join(["theory-checks", "replay", case, *filter(None, [self.file])])


def chosen_claims(wanted: Wanted | Iterable[Wanted]) -> list[Chosen]:
    items = (
        list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    )
    by_id: dict[str, Chosen] = {}
    for chosen in (each for item in items or CATALOG for each in _claims_in(item)):
        id = chosen.claim.id
        if chosen.is_conjecture and id in CATALOG:
            raise InputError(f"the id {id!r} is taken by the catalog; rename the conjecture")
        if by_id.setdefault(id, chosen).claim is not chosen.claim:
            raise InputError(f"two conjectures have the id {id!r}; rename one")
    return list(by_id.values())


def claim_to_replay(path: str | Path, case: Case, given: object) -> Claim | None:
    """The claim to try on a saved case, or None if what is given is a solver."""
    if isinstance(given, Claim):
        return given
    if isinstance(given, str) and given in CATALOG:
        return CATALOG[given]
    id = case.claim
    if given is None:
        if id and id in CATALOG:
            return CATALOG[id]
        wanted = f"the file of the conjecture {id!r}" if id else "the solver to run"
        raise InputError(f"name {wanted}, after the case {path}")
    if id is None or not (isinstance(given, str | os.PathLike) and ".py" in os.fspath(given)):
        return None
    file, name = _file_and_name(os.fspath(given))
    found = {conjecture.id: conjecture for conjecture in conjectures_in(file)}
    if found and not name and id not in found:
        raise unknown(f"conjecture in {file}:", id, found)
    return found.get(name or id)


def _claims_in(item: object) -> Iterator[Chosen]:
    if isinstance(item, Claim):
        yield Chosen(item)
    elif isinstance(item, os.PathLike) or (isinstance(item, str) and ".py" in item):
        file, name = _file_and_name(os.fspath(item))
        found = [each for each in conjectures_in(file) if name in (None, each.id)]
        if not found:
            missing = f"no conjecture {name!r}" if name else "no function with @tc.conjecture(...)"
            raise InputError(f"{file} has {missing}")
        yield from (Chosen(conjecture, file) for conjecture in found)
    elif isinstance(item, str):
        yield Chosen(named(item))
    elif callable(item):
        raise InputError('a function needs a decorator such as @tc.conjecture("penalized")')
    else:
        raise InputError(f"{item!r} is neither a conjecture, an id nor a file")


def _file_and_name(text: str) -> tuple[str, str | None]:
    file, colon, name = text.rpartition(".py:")
    return (f"{file}.py", name) if colon else (text, None)


def conjectures_in(file: str) -> list[Conjecture]:
    """Those that the file declares, even if a later one took the name, or that it imports."""
    if not Path(file).is_file():
        raise InputError(f"there is no file {file}")
    try:
        with Conjecture.collected() as declared:
            module = import_file(Path(file))
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        place = f"{file}, line {lines[-1]}" if lines else file
        raise InputError(f"cannot load {place}: {type(error).__name__}: {error}") from None
    own = [each for each in declared if getattr(each.sides, "__module__", "") == module.__name__]
    named_there = [each for each in vars(module).values() if isinstance(each, Conjecture)]
    return list(dict.fromkeys(own + named_there))
