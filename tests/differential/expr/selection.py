"""The functions that give one of their operands: if, coalesce, min and max."""

from dataclasses import replace
from functools import reduce

from .. import arithmetic
from ..scalars import STRING, U64, UNTYPED, char, timestamp
from ..times import Time
from ..values import FAILS, UNSPECIFIED, Fault, UnspecifiedError
from . import instants, numbers
from .terms import NULL, as_quantity, as_text, as_truth, is_missing, is_quoted_time, strictly


def choose(condition, *branches):
    def pick(truth, a, b):
        return truth if type(truth) is Fault else a if truth else b

    model, operands = _unified(branches)
    return _finished(model, list(map(pick, as_truth(condition), *operands)))


def coalesce(*terms):
    model, operands = _unified(terms)

    def pick(place):
        for term, values in zip(terms, operands, strict=True):
            if not is_missing(term.values[place]):
                return values[place]
        last = operands[-1][place]  # whether an NA comes out as itself is open
        return None if last is None or (model.is_cells and not last.source) else UNSPECIFIED

    return _finished(model, list(map(pick, range(len(operands[0])))))


def extreme(op, *terms):
    model, operands = _unified([as_quantity(term) for term in terms], keeps_type=False)
    function = arithmetic.operation(op, model.type, wrap=False)

    def pick(*row):
        if len({type(value) is Time for value in row}) > 1:
            return FAILS
        best = reduce(function, row)
        return UNSPECIFIED if any(arithmetic.is_tie(value, best) for value in row) else best

    if model.type.is_float:
        operands = [strictly(float, values) for values in operands]
    return _finished(model, strictly(pick, *operands))


def _unified(terms, keeps_type=True):
    """A term like the result, and each operand's values as the result reads them."""
    given = [term for term in terms if term.type is not NULL]
    if not given or (all(term.is_constant for term in given) and any(map(_is_open_alone, given))):
        raise UnspecifiedError("the type of a choice among constants")
    if all(term.is_cells for term in given):
        return replace(numbers.result(UNTYPED, [], given), is_cells=True), [term.values for term in terms]
    is_text = any(term.type.is_text and not is_quoted_time(term) for term in given)
    terms = [as_text(term) if is_text else as_quantity(term) for term in terms]
    given = [term for term in terms if term.type is not NULL]
    model = numbers.result(_type_of(given, keeps_type), [], given)
    if not model.is_span and not any(term.type.is_time for term in given):
        return model, [term.values for term in terms]
    type_, misfit = (model.type, instants.misfit_among(given)) if model.type.is_time else (timestamp("ns"), UNSPECIFIED)
    operands = [instants.in_unit(type_, term, misfit) for term in terms]
    return replace(model, has_open_range=misfit is UNSPECIFIED), operands


def _is_open_alone(constant):
    return constant.type is UNTYPED or is_quoted_time(constant)


def _type_of(terms, keeps_type):
    types = {term.type for term in terms}
    if any(type_.is_text for type_ in types):
        return STRING if STRING in types else char(max(type_.size for type_ in types))
    if keeps_type and len(types) == 1:
        return terms[0].type
    common = numbers.common_type(terms)
    if common is not UNTYPED and any(type_.is_time for type_ in types):
        return instants.finest(terms)
    is_signed = any(term.values[0] < 0 if term.is_constant else term.type.lowest for term in terms if common.is_integer)
    return U64 if U64 in types and common.is_integer and not is_signed else common


def _finished(model, values):
    type_ = model.type
    if type_.is_integer or type_.is_float:
        values = strictly(lambda value: arithmetic.converted(type_, value), values)
    return replace(model, values=values, is_constant=False)
