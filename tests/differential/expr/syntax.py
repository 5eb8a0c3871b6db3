"""Expressions as trees, and their text with no more parentheses than precedence needs."""

import ast
import re
from dataclasses import dataclass

from .. import text

_ALIASES = {"&&": "and", "||": "or", "!": "not"}
_LEVELS = ("or", "and", "not", "comparison", "|", "^", "&", "<< >>", "+ -", "* / %", "sign", "**")
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_ATOM = len(_LEVELS)


@dataclass(frozen=True)
class Name:
    path: str
    in_backticks: bool = False


@dataclass(frozen=True)
class Literal:
    word: str  # a number, a duration, true, false, null or pi


@dataclass(frozen=True)
class Text:
    content: bytes


@dataclass(frozen=True)
class Element:
    """`array[index]member`, where a member is empty or like `.x`."""

    array: str
    index: object
    member: str = ""


@dataclass(frozen=True)
class Call:
    """An operator or a function."""

    word: str  # as written, with any blanks around it
    operands: tuple

    @property
    def op(self):
        word = self.word.strip().lower()
        return _ALIASES.get(word, word)


@dataclass(frozen=True)
class Chain:
    """One comparison, or several as in `a < b <= c`."""

    words: tuple[str, ...]
    operands: tuple


def call(word, *operands):
    return Call(word, operands)


def spell(node, lowest=0):
    """In parentheses if the node binds less tightly than `lowest`."""
    level, words = _spell(node)
    return f"({words})" if level < lowest else words


def _spell(node):
    match node:
        case Name(path, in_backticks):
            return _ATOM, f"`{path}`" if in_backticks else path
        case Literal(word):
            return _PRECEDENCE["sign"] if word[0] in "+-" else _ATOM, word
        case Text(content):
            return _ATOM, text.quote(content).decode()
        case Element(array, index, member):
            return _ATOM, f"{array}[{spell(index)}]{member}"
        case Chain(words, operands):
            level = _PRECEDENCE["comparison"]
            return level, "".join(w + spell(x, level + 1) for w, x in zip(("", *words), operands, strict=True))
        case Call(word, (subject, *items)) if node.op in ("in", "not in"):
            level = _PRECEDENCE["comparison"]
            return level, f"{spell(subject, level + 1)}{word}({', '.join(map(spell, items))})"
        case Call(word, (base, exponent)) if node.op == "**":
            return _PRECEDENCE["**"], spell(base, _ATOM) + word + spell(exponent, _PRECEDENCE["sign"])
        case Call(word, operands) if node.op not in _PRECEDENCE:
            return _ATOM, f"{word}({', '.join(map(spell, operands))})"
        case Call(word, (operand,)):
            level = _PRECEDENCE["not" if node.op == "not" else "sign"]
            return level, word.lstrip() + spell(operand, level)
        case Call(word, (left, right)):
            level = _PRECEDENCE[node.op]
            return level, spell(left, level) + word + spell(right, level + 1)


_PYTHON_OPS = {
    "Or": "or",
    "And": "and",
    "Not": "not",
    "BitOr": "|",
    "BitXor": "^",
    "BitAnd": "&",
    "LShift": "<<",
    "RShift": ">>",
    "Add": "+",
    "Sub": "-",
    "Mult": "*",
    "Div": "/",
    "Mod": "%",
    "Pow": "**",
    "USub": "-",
    "UAdd": "+",
    "Eq": "==",
    "NotEq": "!=",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
}


def parse(source):
    """The tree of a fixed expression, by way of Python's parser. Its numbers are plain decimals or durations."""
    source = re.sub(r"\b(\d+)(ns|us|ms|s|m|h|d)\b", r"_\1\2", source.replace("if(", "IF("))
    return _from_python(ast.parse(source, mode="eval").body)


def _from_python(node):
    def word(op):
        return f" {_PYTHON_OPS[type(op).__name__]} "

    match node:
        case ast.Constant(str(content)):
            return Text(content.encode())
        case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()) | ast.Name("null" | "true" | "false" | "nan"):
            return Literal(ast.unparse(node))
        case ast.Name(name):
            return Literal(name[1:]) if name.startswith("_") else Name(name)
        case ast.Subscript(ast.Name(array), index):
            return Element(array, _from_python(index))
        case ast.Call(ast.Name(function), operands):
            return call(function.lower(), *map(_from_python, operands))
        case ast.UnaryOp(op, operand):
            return call(word(op), _from_python(operand))
        case ast.BinOp(left, op, right) | ast.BoolOp(op, [left, right]):
            return call(word(op), _from_python(left), _from_python(right))
        case ast.BoolOp(op, [*others, last]):
            return call(word(op), _from_python(ast.BoolOp(op, others)), _from_python(last))
        case ast.Compare(left, [ast.In()], [ast.Tuple(items)]):
            return call(" in ", *map(_from_python, (left, *items)))
        case ast.Compare(left, ops, others):
            return Chain(tuple(map(word, ops)), tuple(map(_from_python, (left, *others))))
    raise SyntaxError(ast.unparse(node))
