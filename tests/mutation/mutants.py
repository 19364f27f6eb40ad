"""Small wrong versions of a module, among them the slips that matrix formulas invite.

Those slips are why this is not mutmut, which leaves `@`, `.T` and decorated functions alone.
"""

import argparse
import ast
import copy
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


def both_ways(*pairs):
    return {a: b for pair in pairs for a, b in (pair, pair[::-1])}


OPERATORS = both_ways(
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
)
NAMES = both_ways(
    *(("L", "U"), ("LL", "UU"), ("LU", "UL"), ("W", "Delta"), ("rows", "columns")),
    *(("row", "column"), ("min", "max"), ("all", "any"), ("W_star_LL", "Delta_star_LL")),
    ("W_inverse_UU_gamma", "Delta_inverse_UU_gamma"),
    ("W_star_LL_gamma", "Delta_star_LL_gamma"),
)


@dataclass(frozen=True)
class Mutant:
    path: Path
    name: str
    source: str
    scope: str


def changed(node, **fields):
    clone = copy.copy(node)
    vars(clone).update(fields)
    return clone


def variants(node):
    match node:
        case ast.BinOp(left, op, right):
            if type(op) in OPERATORS:
                yield changed(node, op=OPERATORS[type(op)]())
            if isinstance(op, ast.MatMult):
                yield changed(node, left=right, right=left)
            if isinstance(op, ast.MatMult | ast.Add | ast.BitOr):
                yield from (left, right)
        case ast.BoolOp(op):
            yield changed(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield changed(node, ops=[OPERATORS[type(op)](), *rest])
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in NAMES:
            yield changed(node, attr=NAMES[name])
        case ast.Name(id=name, ctx=ast.Load()) if name in ("min", "max", "all", "any"):
            yield changed(node, id=NAMES[name])
        case ast.Call(ast.Name("inv" | "abs" | "reversed"), [argument]):
            yield argument
        case ast.Call(ast.Name("solve"), [A, B]):
            yield ast.BinOp(A, ast.MatMult(), B)
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield ast.Constant(number + 1)
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()):
            yield from (changed(node, elts=items[:k] + items[k + 1 :]) for k in range(len(items)))
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Raise():
            yield ast.Pass()


def places(node, scope="module"):
    """Each node that does something, its function's name, and a way to put another in its place."""
    is_alias = isinstance(node, ast.AnnAssign) and "TypeAlias" in ast.unparse(node.annotation)
    is_message = isinstance(node, ast.Raise)
    scope = node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else scope
    for field, value in ast.iter_fields(node):
        if is_alias or is_message or field in ("annotation", "returns", "decorator_list"):
            continue
        holder = value if isinstance(value, list) else vars(node)
        for key in range(len(value)) if isinstance(value, list) else [field]:
            if isinstance(holder[key], ast.AST):
                yield scope, holder, key
                yield from places(holder[key], scope)


def mutants(path, variants=variants, folder=None):
    """Each is named by its file's path from `folder`, its function, and the change."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    seen = Counter()
    module = path.relative_to(folder or path.parent).with_suffix("").as_posix()
    for scope, holder, key in list(places(tree)):
        node = holder[key]
        for variant in variants(node):
            holder[key] = variant
            name = f"{module}.{scope}: {ast.unparse(node)} -> {ast.unparse(variant)}"
            seen[name] += 1
            if seen[name] > 1:
                name += f" #{seen[name]}"
            yield Mutant(path, name, ast.unparse(tree), scope)
        holder[key] = node


def unchanged(path):
    """A control that must survive, or else the runner would report kills that are none."""
    return Mutant(path, "no change", path.read_text(encoding="utf-8"), "module")


def ruined(path, scope="module"):
    """A control that must be killed, or else the runner does not load its mutants."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = ast.parse("raise AssertionError").body
    return Mutant(path, "every function fails", ast.unparse(tree), scope)


def options_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sample", type=int, help="try only this many, drawn with a fixed seed")
    parser.add_argument("--matching", default="", help="try only those with this in their name")
    return parser


def chosen_from(every, options):
    chosen = [mutant for mutant in every if options.matching in mutant.name]
    if not chosen:
        raise SystemExit("there is no such mutant")
    if options.sample:
        return random.Random(0).sample(chosen, min(options.sample, len(chosen)))
    return chosen
