"""What loading tells the grader. A submission could forge it, so no mark rises because of it."""

from msgspec import Struct


class Note(Struct, frozen=True, omit_defaults=True):
    kind: str
    text: str
    file: str = ""
    line: int = 0
    names: tuple[str, ...] = ()
    """The global names that it concerns."""


class Loading(Struct):
    notes: list[Note] = []
    failure: Note | None = None
    """Why there is no function to call."""

    def first(self, *kinds: str) -> Note | None:
        return next((note for kind in kinds for note in self.notes if note.kind == kind), None)
