"""Finds the departures from the house style that ruff cannot: `python -m tests.style`."""

import ast
import sys
from collections import defaultdict
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
SOURCE = "desktop"
FOLDERS = (SOURCE, "installers", "tests")

QUESTION_PREFIXES = ("is_", "has_", "can_", "was_", "needs_")
BUILT_IN_QUESTIONS = {"all", "any", "bool", "endswith", "hasattr", "isinstance", "startswith"}
LONG_TUPLE = 3


def findings(checkout):
    """One line for each departure, with its file and line number."""
    nodes = [
        (file.relative_to(checkout).as_posix(), node)
        for folder in FOLDERS
        for file in sorted((checkout / folder).rglob("*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
    ]
    truths = BUILT_IN_QUESTIONS | _names_of_type(nodes, "bool")
    numbers = _names_of_type(nodes, "int")
    class_places = defaultdict(list)
    for file, node in nodes:
        if _multiplies_by_truth(node, truths, numbers):
            yield f"{file}:{node.lineno}: multiplied by a truth value; use `if`"
        elif _compares_long_tuple(node):
            yield f"{file}:{node.lineno}: a tuple of facts; give each its own `assert`"
        elif isinstance(node, ast.ClassDef) and file.startswith(SOURCE):
            class_places[node.name].append(f"{file}:{node.lineno}")
    for name, (first, *others) in class_places.items():
        for place in others:
            yield f"{place}: the class name {name} is also used at {first}"


def _names_of_type(nodes, wanted):
    """The parameters, fields and functions that are declared with this type anywhere."""
    names = set()
    for _, node in nodes:
        match node:
            case (
                ast.arg(arg=name, annotation=ast.Name(declared))
                | ast.AnnAssign(target=ast.Name(name), annotation=ast.Name(declared))
                | ast.FunctionDef(name=name, returns=ast.Name(declared))
            ) if declared == wanted:
                names.add(name)
    return names


def _multiplies_by_truth(node, truths, numbers):
    """A name that is declared as both is taken for a truth value only beside a list or text."""
    match node:
        case ast.BinOp(left, ast.Mult(), right) | ast.AugAssign(left, ast.Mult(), right):
            names = truths if _is_sequence(left) or _is_sequence(right) else truths - numbers
            return _is_truth(left, names) or _is_truth(right, names)
    return False


def _is_sequence(node):
    match node:
        case ast.List() | ast.Tuple() | ast.JoinedStr() | ast.Constant(str() | bytes()):
            return True
    return False


def _is_truth(node, truth_names):
    """Types are not inferred: a name counts if it asks a question, or is among `truth_names`."""
    match node:
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return True
        case ast.BoolOp(values=values):
            return any(_is_truth(value, truth_names) for value in values)
        case ast.Call(function):
            return _is_truth(function, truth_names)
        case ast.Name(name) | ast.Attribute(attr=name):
            return name in truth_names or name.lstrip("_").startswith(QUESTION_PREFIXES)
    return False


def _compares_long_tuple(node):
    match node:
        case ast.Assert(ast.Compare(ast.Tuple(facts))):
            return len(facts) >= LONG_TUPLE
    return False


if __name__ == "__main__":
    sys.exit("\n".join(findings(CHECKOUT)) or None)
