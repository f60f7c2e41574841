"""A script's top-level statements, each with the global names that it sets and reads."""

import __future__

import ast
import copy
import dis
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import cast

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_LOOPS = (ast.For, ast.While, ast.With)


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    file: str
    is_demo: bool
    """Whether it is a loop or under `if __name__ == "__main__"`, where experiments live."""
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """The names whose objects it may alter, as `settings.update(...)` does."""
    has_run: bool = False

    @property
    def is_quiet(self) -> bool:
        """Whether it is a definition, an import or a docstring, which nobody misses if unused."""
        is_text = isinstance(self.node, ast.Expr) and isinstance(self.node.value, ast.Constant)
        return is_text or isinstance(self.node, (*DEFINITIONS, *IMPORTS, ast.Pass))

    def compile(self) -> CodeType:
        # Annotations are never evaluated, so a missing type does no harm.
        flags = __future__.annotations.compiler_flag
        module = ast.Module([self.node], [])
        return cast(CodeType, compile(module, self.file, "exec", flags, dont_inherit=True))

    @cached_property
    def reads(self) -> dict[str, int]:
        """Each with the first line that reads it."""
        try:
            return dict(reversed(list(_global_reads(self.compile()))))
        except SyntaxError:  # running it will say so
            return {}


def statements(nodes: Iterable[ast.stmt], file: str, is_demo: bool = False) -> Iterator[Statement]:
    for node in nodes:
        if isinstance(node, ast.If) and "__name__ == '__main__'" in ast.unparse(node.test):
            yield from statements(node.body, file, is_demo=True)
            yield from statements(node.orelse, file, is_demo)
            continue
        for part in _one_import_each(node):
            statement = Statement(part, file, is_demo or isinstance(part, _LOOPS))
            _find_names(part, statement)
            yield statement


def _one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(node, IMPORTS):
        yield node
        return
    for alias in node.names:
        part = copy.copy(node)
        part.names = [alias]
        if isinstance(part, ast.ImportFrom) and part.level:
            # The package around a submission is gone, but its siblings can be found by name.
            part.level = 0
            if part.module is None:
                yield ast.copy_location(ast.Import([alias]), node)
                continue
        yield part


def _find_names(node: ast.AST, statement: Statement) -> None:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            statement.sets.add(name)
            return
        case ast.Lambda() | ast.comprehension():
            return
        case ast.alias(name=name, asname=other):
            statement.sets.add(other or name.partition(".")[0])
        case ast.Name(id=name, ctx=ast.Store()):
            statement.sets.add(name)
        case (
            ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
            | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
            | ast.Expr(ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            | ast.Expr(ast.Call(func=ast.Name(id="setattr"), args=[ast.Name(id=name), *_]))
        ):
            statement.changes.add(name)
    for child in ast.iter_child_nodes(node):
        _find_names(child, statement)


def _global_reads(code: CodeType) -> Iterator[tuple[str, int]]:
    """From the bytecode, since the compiler has already told globals from locals."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval, (step.positions and step.positions.lineno) or 0
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_reads(constant)
