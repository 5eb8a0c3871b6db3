"""Checks NPY files, `schema --to numpy` and `schema --to c` against NumPy and a C compiler, on random layouts.

Usage: dtype_check.py npy|numpy|c [SEED [COUNT]], with seam on PATH, in a scratch folder. $CC names the compiler.
"""

import ast
import json
import os
import random
import re
import shlex
import sys
from pathlib import Path

import numpy as np
from layout_check import compiler_layouts, output_of, random_record, seam_schema

NAMES = [
    *["a", "b", "x", "value", "int", "struct", "class", "linux", "NULL", "INT8_MAX", "uint8_t", "_Bool", "__LINE__"],
    *["1st", "f1st", "a_b", "a-b", "a+b", "a_b_2", "int_", "padding_1", "padding_4"],
    *["it's", "*/", "/*", "//", "??/", "é", "温度", "😀", "%s", "{}", "Sepal.Length"],
    *['say "hi"', "two\nlines", "tab\t", "back\\", "\\n", "'''", " ", "a b", "\u202e", "\x7f\x01", "\xa0"],
]
TYPES = {
    "bool": "?",
    **{f"{kind}{8 * size}": f"{kind}{size}" for kind in "ui" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": f"f{size}" for size in (2, 4, 8)},
}
C_TYPES = {"b1": "_Bool", "f2": "uint16_t", "f4": "float", "f8": "double", "M8": "int64_t"}


def random_value(rng):
    """A field of a schema, less its name and place, and the same as a dtype."""
    kind, order = rng.choice([*TYPES, "char", "timestamp"]), rng.choice("<<>")
    field = {"type": kind, "endian": "big" if order == ">" else "little"}
    if kind == "char":
        size = rng.randint(1, 6)
        return {**field, "count": size}, np.dtype(f"S{size}")
    if kind == "timestamp":
        unit = rng.choice(["D", "s", "ms", "us", "ns"])
        return {**field, "unit": unit.lower()}, np.dtype(f"{order}M8[{unit}]")
    return field, np.dtype(order + TYPES[kind])


def random_layout(rng, depth=2, shuffles=True):
    """A record of a schema, with gaps anywhere, and the same as a dtype."""
    members, end, gaps = [], 0, rng.choice([[0], [0, 0, 1, 3, 4, 8]])
    for name in rng.sample(NAMES, rng.randint(1, 6)):
        field, dtype = random_layout(rng, depth - 1, shuffles) if depth and rng.random() < 0.25 else random_value(rng)
        if "count" not in field and rng.random() < 0.3:
            field["count"] = rng.randint(1, 3)
            dtype = np.dtype((dtype, (field["count"],)))
        end += rng.choice(gaps)
        members.append(({**field, "name": name, "offset": end}, name, dtype, end))
        end += dtype.itemsize
    if shuffles and rng.random() < 0.3:
        rng.shuffle(members)
    fields, names, formats, offsets = map(list, zip(*members))
    size = end + rng.choice(gaps)
    dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    return {"fields": fields, "size": size}, dtype


def leaves(dtype, path=(), offset=0):
    """The path, offset and dtype of each leaf. A path is of names and indices."""
    if dtype.subdtype:
        for i in range(dtype.itemsize // dtype.base.itemsize):
            yield from leaves(dtype.base, (*path, i), offset + i * dtype.base.itemsize)
    elif dtype.names:
        for name in dtype.names:
            yield from leaves(dtype[name], (*path, name), offset + dtype.fields[name][1])
    else:
        yield path, offset, dtype


def spelt(path):
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]


def check_npy(rng, count):
    for _ in range(count):
        schema, dtype = random_layout(rng, shuffles=False)
        rows = rng.choice([0, 1, 7, 300])
        records = np.zeros((rows, dtype.itemsize), "u1")  # padding stays zero
        for _, offset, leaf in leaves(dtype):
            records[:, offset : offset + leaf.itemsize] = np.frombuffer(
                rng.randbytes(rows * leaf.itemsize), "u1"
            ).reshape(rows, leaf.itemsize)
        version = rng.choice([(1, 0), (2, 0), (3, 0)]) if max(str(dtype)) <= "\xff" else (3, 0)
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, records.reshape(-1).view(dtype), version)
        Path("in.bin").write_bytes(records.tobytes())
        Path("in.json").write_text(json.dumps(schema))

        seen = json.loads(output_of("seam", "schema", "in.npy", "--to", "json"))["fields"]
        assert [field["name"] for field in seen] == [spelt(path) for path, _, _ in leaves(dtype)], dtype
        # Going through the schema shows that seam found each leaf's place, type and byte order.
        output_of("seam", "convert", "in.npy", "-s", "in.json", "-o", "out.bin")
        assert Path("out.bin").read_bytes() == records.tobytes(), dtype
        for source in ["in.npy"], ["in.bin", "-s", "in.json"]:
            output_of("seam", "convert", *source, "-o", "out.npy")
            written = np.load("out.npy")
            if written.dtype.names:
                assert (written.dtype, written.shape) == (dtype, (rows,)), (source, dtype, written.dtype)
            else:
                assert source[0] == "in.bin" and dtype.names == ("value",) and written.dtype == dtype["value"].base
            assert Path("out.npy").read_bytes().endswith(b"\n" + records.tobytes()), (source, dtype)


def evaluated(schema):
    return eval(seam_schema(json.dumps(schema), "--to", "numpy"), {"np": np})


def check_numpy(rng, count):
    for _ in range(count):
        schema, dtype = random_layout(rng)
        assert evaluated(schema) == dtype, schema
    records = [random_record(rng, depth=2) for _ in range(count)]
    for record, (*places, summary) in zip(records, compiler_layouts(records), strict=True):
        dtype = evaluated(record)
        assert [f"{offset} {leaf.itemsize} {spelt(path)}" for path, offset, leaf in leaves(dtype)] == places, record
        assert summary.startswith(f"record size {dtype.itemsize},"), record


def identifiers(source):
    """For each name in the struct, its identifier and the same for its own members."""
    stack = [{}]
    for line in source.splitlines():
        if line.endswith("{"):
            stack.append({})
        elif found := re.match(r" +(}|\w+) (\w+)[\d\[\]]*;(?: // ('(?:[^'\\]|\\.)*'))?", line):
            inner = stack.pop() if found[1] == "}" else None
            stack[-1][ast.literal_eval(found[3]) if found[3] else found[2]] = found[2], inner
    return stack[-1]


def c_assertions(tag, source, dtype):
    yield f"sizeof(struct {tag}) == {dtype.itemsize}"
    for path, offset, leaf in leaves(dtype):
        members, steps = identifiers(source), []
        for step in path:
            if isinstance(step, str):
                step, members = members[step]
            steps.append(step)
        code, member = leaf.str[1:3], f"((struct {tag} *)0)->{spelt(steps)}"
        c_type = "char *" if leaf.kind == "S" else C_TYPES.get(code)
        c_type = c_type or f"{'u' if leaf.kind == 'u' else ''}int{8 * leaf.itemsize}_t"
        yield f"offsetof(struct {tag}, {spelt(steps)}) == {offset} && sizeof {member} == {leaf.itemsize}"
        yield f"_Generic({member}, {c_type}: 1, default: 0)"


def check_c(rng, count):
    program = ["#include <stddef.h>"]

    def add(schema, assertions):
        tag = f"r{len(program)}"
        source = seam_schema(json.dumps({**schema, "name": tag}), "--to", "c")
        program.extend([source, *(f'_Static_assert({claim}, "");' for claim in assertions(tag, source))])

    for _ in range(count):
        schema, dtype = random_layout(rng)
        add(schema, lambda tag, source, dtype=dtype: c_assertions(tag, source, dtype))
    records = [random_record(rng, depth=2) for _ in range(count)]
    for record, (*places, summary) in zip(records, compiler_layouts(records), strict=True):
        size, align, _ = re.findall(r"\d+", summary)
        claims = [f"offsetof(TYPE, {name}) == {offset}" for offset, _, name in map(str.split, places)]
        claims.append(f"sizeof(TYPE) == {size} && _Alignof(TYPE) == {align}")
        add(record, lambda tag, _, claims=claims: [claim.replace("TYPE", f"struct {tag}") for claim in claims])
    Path("all.c").write_text("\n".join(program) + "\n")
    for standard in "c11", "gnu2x":
        flags = f"-std={standard} -Wall -Wextra -Wpedantic -Werror -fsyntax-only all.c"
        output_of(*shlex.split(os.environ.get("CC", "cc")), *flags.split())


def main(form, seed=1, count=30):
    {"npy": check_npy, "numpy": check_numpy, "c": check_c}[form](random.Random(int(seed)), int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
