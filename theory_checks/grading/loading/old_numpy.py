"""Letting code that was right under an older NumPy run under this one."""

import ast
import builtins
import copy
from typing import Any

import numpy as np

REMOVED = {
    **{"float": float, "int": int, "object": object, "float_": np.float64, "mat": np.asmatrix},
    **{"Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "NINF": -np.inf, "NaN": np.nan},
    **{"product": np.prod, "alltrue": np.all, "sometrue": np.any, "asscalar": np.ndarray.item},
    "asfarray": lambda values: np.asarray(values, float),
}


def restore() -> None:
    vars(np).update({name: old for name, old in REMOVED.items() if name not in vars(np)})
    vars(builtins)[_as_scalar.__name__] = _as_scalar


def _as_scalar(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _wrapped(value: ast.expr) -> ast.expr:
    return ast.copy_location(
        ast.Call(ast.Name(_as_scalar.__name__, ast.Load()), [value], []), value
    )


class OneElementArrays(ast.NodeTransformer):
    """Until NumPy 2.4, such an array could stand for a number in float(a) and in w[j] = a."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        is_compiled = any("jit" in ast.unparse(each) for each in node.decorator_list)
        return node if is_compiled else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Name("float" | "int") | ast.Attribute(ast.Name("math")):
                node.args = [a if isinstance(a, ast.Starred) else _wrapped(a) for a in node.args]
        return node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if not isinstance(target, ast.Subscript):
            return node
        again = copy.copy(node)
        again.value = _wrapped(node.value)
        handler = ast.ExceptHandler(ast.Name("ValueError", ast.Load()), None, [again])
        return ast.copy_location(ast.Try([node], [handler], [], []), node)

    visit_AugAssign = visit_Assign
