"""Random layouts, and random records rich in the values that arithmetic gets wrong."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from . import scalars, time_data
from .layouts import Field, Record, is_under, round_up
from .scalars import BOOL, I64, SCALARS, char
from .tables import BinaryTable

CHAR_LENGTHS = (1, 2, 3, 4, 7, 8, 9, 16, 17, 33)
TEXT_PIECES = (b"a", b"a", b"b", b"Z", b"0", b"7", b" ", b",", b";", b'"', b"\n", b"\r", b"\t", b"~", "é".encode())

# Where some type runs out of range or of precision.
_POWERS = (0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64)
LANDMARKS = (0, Fraction(1, 2), Fraction(1, 10), 65504, *(sign * 2**power for power in _POWERS for sign in (1, -1)))


def random_type(rng):
    return char(rng.choice(CHAR_LENGTHS)) if rng.chance(0.12) else rng.choice(SCALARS)


def random_layout(rng, fields=None):
    """A top record of these fields, or of random nested ones, with random departures from the C layout."""
    layout = _departed(rng, fields or _random_fields(rng, depth=2))
    if rng.chance(0.15):
        layout = replace(layout, stride=layout.size + rng.choice((1, 3, 61, 250, 1000, 4097)))
    return replace(layout, header_bytes=rng.choice((0, 0, 0, 1, 7, 84, 4099)))


def _random_fields(rng, depth):
    fields = []
    for letter in "abcde"[: rng.randint(1, 3 + depth)]:
        is_nested = depth > 0 and rng.chance(0.25)
        type_ = _departed(rng, _random_fields(rng, depth - 1)) if is_nested else random_type(rng)
        is_array = (is_nested or not type_.is_text) and rng.chance(0.25)
        big_endian = not is_nested and rng.chance(0.15)
        fields.append(Field(letter, type_, rng.randint(1, 4) if is_array else None, big_endian=big_endian))
    return fields


def _departed(rng, fields):
    record = Record(tuple(fields), packed=rng.chance(0.3), big_endian=rng.chance(0.15))
    if rng.chance(0.2):
        record = replace(record, fields=_at_explicit_offsets(rng, record))
    if rng.chance(0.15):
        record = replace(record, align=record.alignment * rng.choice((1, 2, 4, 8)))
    if rng.chance(0.15):
        record = replace(record, stride=record.size + record.alignment * rng.randint(0, 3))
    return record


def _at_explicit_offsets(rng, record):
    """The fields with gaps between them, and in memory in another order than they are declared."""
    offsets, end = {}, 0
    for field in rng.shuffled(record.fields):
        offsets[field.name] = round_up(end + rng.choice((0, 0, 1, 5)), rng.choice((1, field.type.alignment)))
        end = offsets[field.name] + field.size
    return tuple(replace(field, offset=offsets[field.name]) for field in record.fields)


def random_table(
    rng, layout, rows, *, keys=(), mean_run=None, wide_rate=1.0, wild_rate=1.0, close=False, files=1, limit=None
):
    """Random records, with random bytes in their padding and headers.

    The fields named in `keys` change in runs. `wide_rate` is the share of 64-bit integers that may be so large that a
    sum or difference overflows. With `close`, the leaves of a record are near one number, whatever their types.
    Outside the keys, only a share `wild_rate` of the values are anything but ordinary.
    """
    records = rng.bulk.integers(0, 256, (rows, layout.size), np.uint8)
    key_leaves = [leaf for leaf in layout.leaves if any(is_under(leaf.name, key) for key in keys)]
    run_steps = dict(zip(key_leaves, key_steps(rng, rows, len(key_leaves), mean_run), strict=True))
    landmarks = rng.bulk.integers(0, len(LANDMARKS), rows) if close else None
    for leaf in layout.leaves:
        raw = random_raw(rng, leaf.type, rows, wide_rate, landmarks, 1.0 if leaf in run_steps else wild_rate)
        if leaf in run_steps:
            raw = _disguised(rng, leaf.type, raw[run_steps[leaf]])
        records[:, leaf.byte_offsets] = raw
    return table_of(rng, layout, records, files, limit)


def table_of(rng, layout, records, files=1, limit=None):
    rows_in_file = rng.split(len(records), files)
    headers = [rng.randbytes(layout.header_bytes) if count or rng.chance(0.5) else b"" for count in rows_in_file]
    return BinaryTable.of(layout, records, rows_in_file, headers, limit)


def key_steps(rng, rows, keys, mean_run=None):
    """For each key, how often it has changed by each row. One changes at a time, so no key can hide another."""
    changes = rng.bulk.random(rows) < 1 / (mean_run or rng.choice((1.5, 3, 10, 100)))
    changes[:1] = False
    changed_key = rng.bulk.integers(0, max(keys, 1), rows)
    return [np.cumsum(changes & (changed_key == key)) for key in range(keys)]


def random_text(rng, max_length):
    """Valid UTF-8 that is often a prefix or a near twin of other such text."""
    stem = b"a" * rng.choice((0, 0, max(max_length - 2, 0), max_length - 1))
    content = stem + b"".join(rng.choices(TEXT_PIECES, k=rng.choice((0, 1, 1, 2, 3, max_length))))
    return content[:max_length].decode(errors="ignore").encode()


def random_raw(rng, type_, rows, wide_rate=1.0, landmarks=None, wild_rate=1.0):
    """A matrix of little-endian bytes, a row for each value."""
    if type_.is_text:
        pool = scalars.encode(type_, [random_text(rng, type_.size) for _ in range(12)])
        return _disguised(rng, type_, pool[rng.bulk.integers(0, len(pool), rows)])
    if type_ is BOOL:
        return _disguised(rng, type_, rng.bulk.integers(0, 2, (rows, 1), np.uint8))
    if type_.is_time or wild_rate < 1:
        raw = _ordinary_bits(rng, type_, rows).view(np.uint8).reshape(rows, type_.size)
        if count := (is_wild := rng.bulk.random(rows) < wild_rate * (0.3 if type_.is_time else 1)).sum():
            raw[is_wild] = _wild_times(rng, type_, count) if type_.is_time else random_raw(rng, type_, count, wide_rate)
        return raw

    unsigned = np.dtype(f"<u{type_.size}")
    extremes = _extreme_bits(type_)
    nudges = rng.bulk.choice([-1, 0, 0, 0, 1], rows).astype(unsigned)
    sources = [
        rng.bulk.integers(0, 1 << 8 * type_.size, rows, unsigned),
        extremes[rng.bulk.integers(0, len(extremes), rows)],
        _ordinary_bits(rng, type_, rows),
        _landmark_bits(type_)[rng.bulk.integers(0, len(LANDMARKS), rows) if landmarks is None else landmarks] + nudges,
    ]
    shares = (0.25, 0.3, 0.35, 0.1) if landmarks is None else (0.05, 0.2, 0.05, 0.7)
    bits = np.choose(rng.bulk.choice(len(sources), rows, p=shares), sources)

    one_bit = (np.uint64(1) << rng.bulk.integers(0, 8 * type_.size, rows, np.uint64)).astype(unsigned)
    bits = np.where(rng.bulk.random(rows) < 0.15, np.roll(bits, 1) ^ one_bit, bits)
    if type_.is_integer and type_.size == 8:
        narrowed = (bits.view("<i8") >> np.int64(1)).view(unsigned) if type_.lowest else bits >> np.uint64(2)
        bits = np.where(rng.bulk.random(rows) < wide_rate, bits, narrowed)
    return bits.view(np.uint8).reshape(rows, type_.size)


def _wild_times(rng, type_, rows):
    if rng.chance(0.3):
        return random_raw(rng, I64, rows)
    return time_data.far_counts(rng, type_, rows).view(np.uint8).reshape(rows, 8)


@cache
def _extreme_bits(type_):
    if type_.is_float:
        infinity, least_normal = type_.infinity_bits, 1 << type_.precision - 1
        nans = (infinity + 1, infinity + least_normal // 2, type_.sign_bit - 1)
        magnitudes = (0, 0, 1, 2, least_normal - 1, least_normal, infinity - 2, infinity - 1, infinity, *nans)
    else:
        magnitudes = (0, 1, type_.sign_bit - 2, type_.sign_bit - 1)
    return np.array([bits | sign for bits in magnitudes for sign in (0, type_.sign_bit)], f"<u{type_.size}")


@cache
def _landmark_bits(type_):
    if type_.is_float:
        values = [scalars.round_to(type_, Fraction(number)) for number in LANDMARKS]
    else:
        values = [min(max(math.floor(number), type_.lowest), type_.highest) for number in LANDMARKS]
    return scalars.encode(type_, values).view(f"<u{type_.size}").ravel()


def _ordinary_bits(rng, type_, rows):
    """Small integers, or floats of like magnitude, whose sums have to round."""
    if type_.is_time:
        return time_data.instants(rng, rows) // type_.tick
    if type_.is_integer:
        return rng.bulk.integers(-3 if type_.lowest else 0, 20, rows).astype(f"<u{type_.size}")
    binade = 1 << type_.precision - 1
    one = (type_.max_exponent - 1) * binade
    bits = rng.bulk.integers(one - 4 * binade, one + 9 * binade, rows, np.uint64)
    return (bits | rng.bulk.integers(0, 2, rows, np.uint64) * np.uint64(type_.sign_bit)).astype(f"<u{type_.size}")


def _disguised(rng, type_, raw):
    """Other bytes for the same keys: any true byte, any NaN, either zero, anything after the end of text."""
    noise = rng.bulk.integers(0, 256, raw.shape, np.uint8) * (rng.bulk.random((len(raw), 1)) < 0.5)
    if type_ is BOOL:
        return np.where((raw != 0) & (noise != 0), noise, raw)
    if type_.is_text:
        is_end = raw == 0
        return np.where(np.cumsum(is_end, axis=1) > is_end, noise, raw)
    if not type_.is_float:
        return raw
    unsigned = np.dtype(f"<u{type_.size}")
    bits, noise, sign = raw.view(unsigned), noise.view(unsigned), unsigned.type(type_.sign_bit)
    is_nan, is_zero = bits & ~sign > unsigned.type(type_.infinity_bits), bits & ~sign == 0
    return np.where(is_nan, bits | noise, np.where(is_zero, noise & sign, bits)).view(np.uint8)
