"""Random CSV files, with each value in the many spellings that programs write."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal

from . import binary_data, scalars, text, time_data, times
from .layouts import Field, Record
from .scalars import BOOL, I64, U64, UNTYPED, Type
from .tables import CellColumn, CsvTable

POOL_SIZE = 60  # distinct values in a column; few enough that neighbours are sometimes equal

_UNROUNDED = Context(prec=2000)


@dataclass(frozen=True)
class ColumnPlan:
    name: str
    type: Type
    draw: Callable  # (rng, type, count) gives that many unquoted cells
    missing_rate: float = 0.0
    is_key: bool = False
    sort: str | None = None  # of an untyped column, for expressions


@dataclass(frozen=True)
class Dialect:
    separator: bytes = b","
    line_end: bytes = b"\n"
    nulls: tuple[bytes, ...] = ()

    @classmethod
    def random(cls, rng):
        separator = rng.choice((b",", b",", b",", b";", b"\t", b"|"))
        return cls(separator, rng.choice((b"\n", b"\n", b"\r\n")), rng.choice(((), (), (b"?",), (b"?", b"n.a."))))


def typed(rng, type_, count, wide_rate=1.0, wild_rate=1.0):
    """Cells of a declared type."""
    if type_.is_text:
        return texts(rng, type_, count)
    if type_ is BOOL:
        return rng.choices((b"0", b"1", b"0", b"1", b"true", b"false", b"TRUE", b"False"), k=count)
    values = scalars.decode(type_, binary_data.random_raw(rng, type_, count, wide_rate, wild_rate=wild_rate))
    spell = _spell_float if type_.is_float else _spell_time if type_.is_time else _spell_integer
    return [spell(rng, type_, value).encode() for value in values]


def mostly_tame(rng, type_, count):
    return typed(rng, type_, count, wild_rate=rng.choice((0, 0, 0.05, 0.4)))


def typed_without_overflow(rng, type_, count):
    return typed(rng, type_, count, wide_rate=0)


def typed_without_nan(rng, type_, count):
    """For xor: the payload of a NaN read from text is not promised."""
    return [b"1" if b"nan" in cell.lower() else cell for cell in typed(rng, type_, count)]


def _spell_integer(rng, type_, value):
    thousands = f"{value // 1000}e3" if value % 1000 == 0 else str(value)
    return rng.choice((str(value), str(value), str(value), f"{value:+}", f"{value:05}", f"{value}.0", thousands))


def _spell_time(rng, type_, count):
    is_iso = count * type_.tick in times.PRINTABLE and rng.chance(0.8)
    return time_data.spell(rng, count * type_.tick).decode() if is_iso else str(count)


def _spell_float(rng, type_, value):
    shortest = text.show(type_, value).decode()
    if not math.isfinite(value):
        return rng.choice((shortest, shortest.upper(), shortest.replace("inf", "Infinity")))
    if rng.chance(0.15) and type_.size < 8 and 1e-3 < abs(value) < 1e3:
        # A hair from halfway between two floats: reading it as f64 first would round twice.
        half_step = Decimal(math.ldexp(1, math.frexp(value)[1] - type_.precision - 1))
        hair = Decimal(rng.choice(("-1e-40", "0", "1e-40")))
        return format(_UNROUNDED.add(_UNROUNDED.add(Decimal(value), half_step), hair), "f")
    return rng.choice((shortest, shortest, repr(value), f"{value:+.17E}"))


def texts(rng, type_, count):
    max_length = type_.size or rng.choice((3, 8, 20, 70))
    lookalikes = [word for word in (b"7", b"007", b"7.0", b'3" nail', *text.MISSING_WORDS) if len(word) <= max_length]
    return [
        rng.choice(lookalikes) if rng.chance(0.2) else binary_data.random_text(rng, max_length) for _ in range(count)
    ]


def words(rng, type_, count):
    """Text that is never a number, nor missing."""
    return [b"w" + cell for cell in texts(rng, type_, count)]


def _cells_from(*makers):
    """A `draw` for untyped columns, which takes each cell from one of the makers."""
    return lambda rng, type_, count: [rng.choice(makers)(rng).encode() for _ in range(count)]


def _small_integer(rng):
    return format(rng.randint(-20, 20) * rng.choice((1, 1, 1009)), rng.choice(("", "", "+", "03")))


def _long_integer(rng):
    return str(rng.randint(-(2**62), 2**62 - 1) >> rng.choice((0, 0, 8, 20)))


def _limit_of_i64(rng):
    return str(rng.choice((I64.lowest, I64.lowest + 1, -(2**53) - 1, 2**53, 2**53 + 1, I64.highest - 1, I64.highest)))


def _beyond_i64(rng):
    return str(rng.choice((I64.highest + 1, I64.highest + 2, U64.highest - 1, U64.highest)))


def _short_decimal(rng):
    places = rng.randint(1, 4)
    cell = format(Decimal(rng.randint(-30000, 30000)).scaleb(-places), "f")
    return rng.choice((cell, cell, cell + "00", cell[1:] if cell.startswith("0.") else cell))


def _long_decimal(rng):
    """Around the most digits and places that stay exact."""
    digits = rng.choice((rng.randrange(10**15), rng.randrange(10**18), I64.highest + rng.randint(-2, 2), 1, 25))
    return format(Decimal(digits * rng.choice((1, -1))).scaleb(-rng.choice((1, 3, 9, 17, 18, 19))), "f")


def _float(rng):
    special = rng.choice(("nan", "inf", "-inf", "NaN", "-0e0", "1e3", "1e21", "5e-324", "1.7e308", "1" + "0" * 25))
    return special if rng.chance(0.4) else f"{rng.uniform(-10, 10):.{rng.randint(0, 16)}f}e{rng.randint(-9, 9)}"


def _same_number_or_not(rng):
    return rng.choice(("7", "007", "7.0", "7e0", "+7", "0.1", ".10", "1e-1", "nan", "NA", "null", "seven", "7x", "x"))


UNTYPED_NUMBERS = {
    "small": _cells_from(_small_integer),
    "integers": _cells_from(_small_integer, _long_integer),
    "i64": _cells_from(_small_integer, _long_integer, _limit_of_i64),
    "decimals": _cells_from(_small_integer, _short_decimal, _short_decimal),
    "long_decimals": _cells_from(_small_integer, _short_decimal, _long_decimal, _long_decimal),
    "floats": _cells_from(_small_integer, _short_decimal, _long_decimal, _float, _float),
    "anything": _cells_from(_small_integer, _long_integer, _limit_of_i64, _beyond_i64, _short_decimal, _float),
}
numbers_and_words = _cells_from(_same_number_or_not)


def random_table(rng, plans, rows, dialect, *, files=1, mean_run=None):
    """Files of the planned columns, of which one must never be missing: a blank row would be skipped."""
    keys = [plan.name for plan in plans if plan.is_key]
    run_steps = dict(zip(keys, binary_data.key_steps(rng, rows, len(keys), mean_run), strict=True))
    columns = [
        CellColumn(plan.name, plan.type, _cells(rng, plan, rows, dialect, run_steps.get(plan.name)), dialect.nulls)
        for plan in plans
    ]
    # Columns such as v[0] and v[1] are one array.
    leaves = Counter((plan.name.partition("[")[:2], plan.type) for plan in plans if plan.type is not UNTYPED)
    declared = tuple(
        Field(name, type_, count if bracket else None) for ((name, bracket), type_), count in leaves.items()
    )
    return table_of(rng, columns, Record(declared) if declared else None, dialect, files)


def table_of(rng, columns, layout, dialect, files=1):
    """Deals the rows into files. The first with a header has the columns in order, the others in any order."""
    rows = len(columns[0].source_cells)
    arguments, contents = layout.declaration() if layout else ([], {})
    lines_in_file, order, first = {}, columns, 0
    for number, count in enumerate(rng.split(rows, files)):
        name = f"in{number}.csv"
        cells = zip(*(column.source_cells[first : first + count] for column in order), strict=True)
        lines_in_file[name] = [dialect.separator.join(row) for row in cells]
        first += count
        if count == 0 and rows > 0 and rng.chance(0.5):
            contents[name] = b""
            continue
        header = dialect.separator.join(column.name.encode() for column in order)
        last_line_end = b"" if count and rng.chance(0.2) else dialect.line_end
        contents[name] = dialect.line_end.join([header, *lines_in_file[name]]) + last_line_end
        order = rng.shuffled(columns)
    arguments += [word for null in dialect.nulls for word in ("--null", null.decode())] + list(lines_in_file)
    return CsvTable(
        columns, rows, layout, arguments, contents, lines_in_file, dialect.separator, dialect.line_end, dialect.nulls
    )


def _cells(rng, plan, rows, dialect, run_steps):
    is_number = plan.draw not in (texts, words, numbers_and_words) and not plan.type.is_text and plan.sort != "text"
    # As a key, NA is not missing, and blanks in an untyped cell count.
    is_free_number = is_number and not plan.is_key
    missing = [b"", b"", *dialect.nulls, *text.MISSING_WORDS * is_free_number]
    pool = [
        _spellings(rng.choice(missing), dialect, may_pad=False)
        if rng.chance(plan.missing_rate)
        else _spellings(content, dialect, may_pad=is_free_number)
        for content in plan.draw(rng, plan.type, min(rows, POOL_SIZE))
    ]
    picks = rng.bulk.integers(0, max(len(pool), 1), rows)
    if run_steps is not None:
        picks = picks[run_steps]
    forms = rng.bulk.choice(4, rows, p=rng.choice(((1, 0, 0, 0), (0.7, 0.2, 0.05, 0.05))))
    return [pool[pick][form] for pick, form in zip(picks.tolist(), forms.tolist(), strict=True)]


def _spellings(content, dialect, may_pad):
    """Four cells with this content, the plainest first."""
    quoted = text.quote(content)
    needs_quotes = content.startswith(b'"') or any(byte in content for byte in (dialect.separator, b"\r", b"\n"))
    plain = quoted if needs_quotes else content
    return (plain, quoted, b" " + plain, plain + b"  ") if may_pad else (plain, quoted, plain, quoted)
