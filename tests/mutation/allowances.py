"""The ways to weaken a proof: drop or shrink an allowance, or skip the check of a hypothesis."""

import ast

from tests.mutation.mutants import OPERATORS, both_ways, changed

UNITS = ("EPSILON", "TINY", "SUBNORMAL")
OPPOSITES = both_ways(("min", "max"), ("minimum", "maximum"), ("all", "any"))
BOUNDS_OF_A_BALL = ("least", "magnitude")
ZERO = ast.Constant(0)


def weakenings(node):
    match node:
        # A term of a sum, or a constant factor, is left out.
        case ast.BinOp(left, ast.Add() | ast.BitAnd() | ast.BitOr(), right):
            yield from (left, right)
        case ast.BinOp(left, ast.Sub()):
            yield left
        case ast.BinOp(ast.Constant(), ast.Mult(), right):
            yield right
        case ast.AugAssign():
            yield ast.Pass()
        # A bound is not rounded outward, or is taken on the wrong side.
        case ast.Call(ast.Name("up" | "down" | "abs") | ast.Attribute(attr="abs"), [value]):
            yield value
        case ast.Call(ast.Attribute(ball, "widened")):
            yield ball
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in BOUNDS_OF_A_BALL:
            yield changed(node, attr="high")
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield changed(node, id=OPPOSITES[name])
        # A named constant is 0.
        case ast.Assign([ast.Name(name)], value) if is_constant(name, value):
            yield changed(node, value=ZERO)
        case ast.Name(name, ast.Load()) if name in UNITS:
            yield ZERO
        case ast.Call(ast.Name("sum_error")):
            yield ast.BinOp(ZERO, ast.Mult(), node)
        # A hypothesis, or a part of one, is not checked.
        case ast.Expr(ast.Call()) | ast.Raise() | ast.Return(ast.Constant(False)):
            yield ast.Pass()
        case ast.BoolOp(values=parts):
            for k in range(len(parts)):
                rest = parts[:k] + parts[k + 1 :]
                yield changed(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.Compare(first, [_, _, *_] as ops, others):
            yield ast.Compare(others[0], ops[1:], others[1:])
            yield ast.Compare(first, ops[:-1], others[:-1])


def weakenings_and_swaps(node):
    """Exact code has few allowances, so its signs and comparisons are reversed as well."""
    yield from weakenings(node)
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            yield changed(node, op=OPERATORS[type(node.op)]())
        case ast.BinOp(left, ast.LShift()) | ast.UnaryOp(ast.USub() | ast.Not(), left):
            yield left
        case ast.Compare(ops=[op, *rest]):
            yield changed(node, ops=[OPERATORS[type(op)](), *rest])


def is_constant(name, value):
    """A number with a name in capitals. Matrices have those too, but are made from other names."""
    nodes = list(ast.walk(value))
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    is_text = any(isinstance(getattr(node, "value", None), str) for node in nodes)
    return len(name) > 3 and name.isupper() and not is_text and all(map(is_fixed, names))


def is_fixed(name):
    return name == "math" or (len(name) > 3 and name.isupper())
